#include "support/models.hpp"
#include "support/process.hpp"

namespace dbn::test {
namespace {

const std::vector<std::string> brief_training{"pretrain.epochs=2", "finetune.epochs=3"};

/// What stands between each `before` and the next `after`.
std::vector<std::string> all_between(const std::string& text, const std::string& before,
                                     const std::string& after) {
  std::vector<std::string> found;
  for (std::size_t at = text.find(before); at != std::string::npos; at = text.find(before, at)) {
    at += before.size();
    found.push_back(text.substr(at, text.find(after, at) - at));
  }
  return found;
}

std::string section_titles(const std::string& page) {
  std::string titles;
  for (const std::string& title : all_between(page, "<h2>", "<")) titles += title + ' ';
  for (const char* fault : {"nan", "inf", "{}"}) {
    for (const char* end : {"'", ",", "%", "<"}) {
      CHECK_MESSAGE(page.find(std::string(fault) + end) == std::string::npos, fault, end);
    }
  }
  return titles;
}

std::string section_of(const std::string& page, const std::string& title) {
  return all_between(page, "<h2>" + title, "</section>").at(0);
}

/// The map's dots, by colour.
std::vector<std::vector<std::pair<double, double>>> map_dots(const std::string& page) {
  std::vector<std::vector<std::pair<double, double>>> groups;
  for (const std::string& path : all_between(section_of(page, "Map"), "class='dots", "/>")) {
    auto& dots = groups.emplace_back();
    for (const std::string& dot : all_between(path, "M", "h")) {
      dots.emplace_back(std::stod(dot), std::stod(dot.substr(dot.find(' '))));
    }
  }
  return groups;
}

const std::string every_section =
    "Network Learning Scores Map Filters Reconstructions Samples Activity Settings ";

}  // namespace

TEST_CASE("a classifier's report has its curves, and the confusion matrix that evaluate gives") {
  const Data data = clusters(150, 6, 3, 2);
  const Model model =
      trained("layers: [{type: rbm, size: 8}, {type: rbm, size: 5}, {type: classifier}]", data,
              {"pretrain.epochs=20", "finetune.epochs=150"});
  const std::string page = report(model, data);
  CHECK(section_titles(page) == every_section);
  CHECK(all_between(page, "<polyline", ">").size() == 3);

  std::vector<Index> cells, expected;
  const std::string matrix = all_between(page, "class='matrix'", "</table>").at(0);
  for (const std::string& cell : all_between(matrix, "<td", "<")) {
    cells.push_back(std::stol("0" + cell.substr(cell.find('>') + 1)));
  }
  for (const auto& row : evaluate(model, data).confusion)
    expected.insert(expected.end(), row.begin(), row.end());
  CHECK(cells == expected);

  CHECK(page == report(Model(model, {.threads = 1}), data));
  CHECK(section_titles(report(model)) == "Network Learning Filters Samples Weights Settings ");
  check_mentions(report(model, Data(data.table)), {"no targets", "coloured by predicted class"});
  CHECK(section_titles(report(model, data.select({7}))) == every_section);
  check_refused([&] { report(model, clusters(9, 2, 3, 1)); }, {"column"});
}

TEST_CASE("the map keeps clusters apart, and shows two units as they are") {
  const Data data = clusters(120, 10, 3, 0.2);
  const char* const net = "layers: [{type: rbm, size: 20, units: gaussian}]";
  const auto groups = map_dots(report(trained(net, Data(data.table), brief_training), data));
  REQUIRE(groups.size() == 3);
  for (std::size_t g = 0; g < 3; ++g) {
    for (const auto& dot : groups[g]) {
      const auto nearest_in = [&](std::size_t group) {
        double least = HUGE_VAL;
        for (const auto& other : groups[group]) {
          if (&other != &dot)
            least = std::min(least, std::hypot(dot.first - other.first, dot.second - other.second));
        }
        return least;
      };
      CHECK(nearest_in(g) < std::min(nearest_in((g + 1) % 3), nearest_in((g + 2) % 3)));
    }
  }

  const Data rows(data.table);
  const Model coder = trained(
      net, rows,
      {"layers.1.size=2", "finetune.method=autoencoder", "finetune.epochs=5", "pretrain.epochs=5"});
  const Tensor codes = coder.transform(rows);
  const auto dots = map_dots(report(coder, rows)).at(0);
  const double across = (dots[119].first - dots[0].first) / (codes(119, 0) - codes(0, 0));
  const double up = (dots[119].second - dots[0].second) / (codes(119, 1) - codes(0, 1));
  CHECK((across > 0 && up < 0));
  for (Index r = 0; r < 120; ++r) {
    CHECK(std::abs(dots[0].first + across * (codes(r, 0) - codes(0, 0)) - dots[r].first) < 0.2);
    CHECK(std::abs(dots[0].second + up * (codes(r, 1) - codes(0, 1)) - dots[r].second) < 0.2);
  }
}

TEST_CASE("every kind of model gets a whole report") {
  const Data data(Table(Dice(1).bits(60, 16)), clusters(60, 1, 3, 1).labels);
  const std::string image = "{name: x, type: input, units: bernoulli, shape: [4, 4]}";
  const std::string stack = image + ", {type: rbm, size: 6}, {name: h, type: rbm, size: 4}";
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"layers: [" + stack + ", {type: regressor}]", {"Residuals", "alt='unit 6'"}},
      {"{finetune: {method: autoencoder}, layers: [" + stack + "]}",
       {"x.decoded", "All, fine-tuned"}},
      {"{finetune: {method: dbm}, layers: [" + stack + "]}", {"All, tuned as dbm"}},
      {"{finetune: {method: up-down}, layers: [" + stack +
           ", {name: y, type: target}, {type: rbm, size: 5, from: [h, y]}]}",
       {"All, tuned as up-down", "for a given class"}},
      {"layers: [{type: boltzmann, size: 3}]", {"class='loop'"}},
      {"layers: [{name: u, type: input, columns: [x1, x2]}, {name: g, type: rbm, size: 3}, "
       "{name: v, type: input}, {name: h, type: rbm, size: 3}, {type: classifier, from: [g, h, "
       "v]}]",
       {"class='skip'", "Not shown: "}}};
  for (const auto& [net, parts] : cases) {
    INFO(net);
    const std::string page = report(trained(net, data, brief_training), data);
    CHECK(section_titles(page) == every_section);
    check_mentions(page, parts);
  }
}

TEST_CASE("a report stays small with thousands of columns and hundreds of classes") {
  const Tensor counts = Dice(2).bits(900, 3000, 0.01);
  const Data data(Table(sparse_of(counts)), clusters(900, 1, 300, 1).labels);
  const Model model = trained(
      "layers: [{type: input, units: replicated-softmax}, {type: rbm, size: 4}, {type: "
      "classifier}]",
      data, brief_training);
  ReportOptions options;
  for (Index c = 0; c < 3000; ++c) options.names.push_back(fmt::format("word{}", c));
  const std::string page = report(model, data, options);
  CHECK(section_titles(page) == every_section);
  CHECK(page.size() < 150'000);
  check_mentions(page, {"300 classes are too many", "all others",
                        top_columns(model, 1, options.names)[0][0] + "<"});
  check_mentions(section_of(page, "Samples"), {"<bdi>word"});
}

TEST_CASE("a column's weight names its level, and does not depend on its group's mean") {
  const Data data(Table::from_cells(
      {"n", "hue"},
      {{"1.5", "red"}, {"2.5", "tan"}, {"4", "ash"}, {"0", "red"}, {"3", "tan"}, {"8", "ash"}}));
  const Model model = trained("layers: [{name: h, type: rbm, size: 1}]", data, brief_training);
  Tensors tensors = model.tensors(Stage::pretrained);
  tensors.at("h/weights/input.numbers").values = {1};
  tensors.at("h/weights/input.categories").values = {50, 53, 47};
  CHECK(top_columns(with_tensors(model, tensors), 4).at(0) ==
        std::vector<std::string>{"hue=red", "n", "hue=ash", "hue=tan"});
}

}  // namespace dbn::test
