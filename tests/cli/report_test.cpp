#include <array>

#include "support/process.hpp"

namespace dbn::test {
namespace {

const std::array<std::string, 4> hostile_names{"<script>alert(1)</script>",
                                               "'><img src=x onerror=alert(1)>",
                                               "</title></svg><marquee>{}&lt;", "\"><!--<iframe>"};

std::string csv_cell(const std::string& text) {
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

// Makes table.html and ratings.html, with hostile columns, levels, classes, items and file names.
void write_hostile_reports(const Folder& folder) {
  const auto name = [](int at) { return csv_cell(hostile_names.at(at % 4)); };
  std::string table = fmt::format("{},{},{},y\n", name(0), name(1), name(2)),
              ratings = "user,item,rating\n";
  for (int r = 0; r < 80; ++r) {
    table += fmt::format("{},{},{},{}\n", r * 37 % 11 / 3.0, name(r / 4), name(r % 3 / 2), name(r));
    ratings += fmt::format("{},{},{}\n", r / 4, name(r), 1 + r * r % 5);
  }
  folder.write("<embed>.csv", table);
  folder.write("ratings.csv", ratings);
  run_ok(folder, R"(
dbn train "$SOURCE/models/table.yaml" '<embed>.csv' --target y -o '<object>.dbn' --set pretrain.epochs=2 --set finetune.epochs=2
dbn report '<object>.dbn' "$PWD/<embed>.csv" -o table.html
dbn train "$SOURCE/models/ratings.yaml" ratings.csv -o r.dbn --set pretrain.epochs=2
dbn report r.dbn ratings.csv > ratings.html)");
}

// Loads each page into a frame of a phone's width, and writes what the browser made of it.
constexpr std::string_view inspector = R"html(<!doctype html><pre id="found"></pre>
<iframe src="table.html" width="360"></iframe><iframe src="ratings.html" width="360"></iframe>
<script>onload = () => { for (const frame of document.querySelectorAll("iframe")) {
  const page = frame.contentDocument, root = page.documentElement;
  const foreign = "script, marquee, iframe, embed, object, link, [onerror], [src]:not([src^=data])";
  const names = [...page.querySelectorAll("bdi")].filter(name => name.offsetWidth > 0);
  found.append([frame.getAttribute("src"),
    "foreign", page.querySelectorAll(foreign).length,
    "broken", [...page.images].filter(image => !image.naturalWidth).length,
    "overflow", root.scrollWidth - root.clientWidth,
    "last", page.querySelector("section:last-child h2").textContent,
    "names", ...new Set(names.map(name => encodeURI(name.textContent))), "\n"].join(" "));
} }</script>)html";

}  // namespace

TEST_CASE("report keeps names as text, holds no path, and refuses a wrong call") {
  const Folder folder;
  write_hostile_reports(folder);
  for (const char* file : {"table.html", "ratings.html"}) {
    const std::string page = read_bytes(folder / file);
    check_mentions(page, {"&#60;script&#62;alert(1)", "<h2>Scores", "<h2>Map"});
    for (const std::string& part :
         std::vector<std::string>{"<script", "<img src", "<marquee", "<!--", "<embed", "<object",
                                  "http:", "https:", folder.path()}) {
      CHECK_MESSAGE(page.find(part) == std::string::npos, part, " is in ", file);
    }
  }
  for (const char* wrong :
       {"r.dbn -o page.csv", "r.dbn --target y", "'<object>.dbn' ratings.csv -o new.html"}) {
    CHECK(run(folder, std::string("dbn report ") + wrong).status == 2);
  }
  CHECK(!std::filesystem::exists(folder / "new.html"));
}

TEST_CASE("a browser shows the report whole, at a phone's width, with names as text") {
  const Folder folder;
  if (run(folder, "command -v chromium").status != 0) {
    MESSAGE("skipped: there is no chromium on PATH");
    return;
  }
  write_hostile_reports(folder);
  folder.write("inspector.html", inspector);
  const std::string dom =
      run_ok(folder,
             fmt::format(
                 "timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run "
                 "--disable-background-networking --disable-component-update --disable-sync {} "
                 "--user-data-dir=profile --allow-file-access-from-files --dump-dom "
                 "\"file://$PWD/inspector.html\"",
                 geteuid() == 0 ? "--no-sandbox" : ""))
          .out;
  check_mentions(dom, {"table.html foreign 0 broken 0 overflow 0 last Settings",
                       "ratings.html foreign 0 broken 0 overflow 0 last Settings",
                       " %3Cscript%3Ealert(1)%3C/script%3E ", "%22%3E%3C!--%3Ciframe%3E",
                       " %3Cobject%3E.dbn "});
}

}  // namespace dbn::test
