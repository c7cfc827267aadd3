// The three uses of a declaration: reading, writing and documenting.
#include <dbn/spec/options.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include <dbn/base/words.hpp>
#include <dbn/spec/yaml.hpp>

namespace dbn {
namespace {

using Kind = Node::Kind;

std::string path_of(std::string_view section, std::string_view key) {
  return fmt::format("{}{}{}", section, section.empty() ? "" : ".", key);
}

bool is_empty(const Node& node) { return node.text.empty() && node.children.empty(); }

/// Every declared key, by section, with its row of the reference.
class Catalogue final : public Options {
 public:
  struct Section {
    std::string path;
    std::string help;
    std::vector<std::string> keys;
    std::string rows;
  };

  void collect(std::string path, Declare declare, Text help = "") {
    Section* outer = current_;
    current_ = &sections_.emplace_back(Section{std::move(path), std::string(help)});
    declare(*this);
    current_ = outer;
  }

  void section(Text key, Declare declare, Text help) override {
    current_->keys.emplace_back(key);
    collect(path_of(current_->path, key), declare, help);
  }

  const std::deque<Section>& sections() const { return sections_; }

 private:
  static std::string cell(Text text) {
    std::string escaped;
    for (const char letter : text) {
      if (letter == '|') escaped += '\\';
      escaped += letter == '\n' ? ' ' : letter;
    }
    return escaped;
  }

  void visit(const Option& option) override {
    current_->keys.emplace_back(option.key);
    const std::string initial = is_empty(option.value) ? "none" : '`' + to_line(option.value) + '`';
    current_->rows += fmt::format("| `{}` | {} | {} | {} |\n", option.key, cell(option.form),
                                  cell(initial), cell(option.help));
  }

  std::deque<Section> sections_;
  Section* current_ = nullptr;
};

[[noreturn]] void refuse_value(std::string_view name, std::string_view form, const Node& given) {
  std::string found = "has no value";
  if (given.kind == Kind::list) found = "is a list";
  if (given.kind == Kind::map) found = "is a map";
  if (given.kind == Kind::scalar) found = "is " + quote(given.text);
  if (form.find("number") != std::string::npos && given.text.find(',') != std::string::npos) {
    found += "; write numbers as in 1000.5, and lists in brackets";
  } else if (given.text.find(':') != std::string::npos) {
    found += "; a key needs a space after its colon";
  }
  given.where.fail(fmt::format("{} must be {}, but {}", name, form, found));
}

/// An entry that nothing declared.
struct Stray {
  const Node* entry = nullptr;
  std::string section;
};

class Reader final : public Options {
 public:
  static Stray read(const Node& map, const std::string& path, Declare declare) {
    if (map.kind != Kind::map && map.kind != Kind::null) {
      refuse_value(path.empty() ? "the top level" : path, "a map of keys and values", map);
    }
    Reader reader(map, path);
    declare(reader);
    for (const Node& entry : map.children) {
      if (std::ranges::count(reader.taken_, &entry) == 0) return {&entry, path};
    }
    return reader.nested_stray_;
  }

  void section(Text key, Declare declare, Text) override {
    const Node absent;
    const Node* given = take(key);
    Stray stray = read(given != nullptr ? *given : absent, path_of(path_, key), declare);
    if (nested_stray_.entry == nullptr) nested_stray_ = std::move(stray);
  }

 private:
  Reader(const Node& map, std::string path) : map_(map), path_(std::move(path)) {}

  const Node* take(Text key) { return taken_.emplace_back(map_.find(key)); }

  void visit(const Option& option) override {
    const Node* given = take(option.key);
    if (given == nullptr) return;
    const Node* wrong = given->kind == Kind::null ? given : option.assign(*given);
    if (wrong != nullptr) refuse_value(path_of(path_, option.key), option.form, *wrong);
  }

  const Node& map_;
  std::string path_;
  std::vector<const Node*> taken_;
  Stray nested_stray_;
};

[[noreturn]] void refuse_stray(const Stray& stray, const Catalogue& catalogue) {
  const std::string& key = stray.entry->key;
  const Catalogue::Section* here = nullptr;
  std::vector<std::string> homes;
  for (const Catalogue::Section& section : catalogue.sections()) {
    if (section.path == stray.section) {
      if (here == nullptr) here = &section;
    } else if (std::ranges::count(section.keys, key) > 0 &&
               std::ranges::count(homes, section.path) == 0) {
      homes.push_back(section.path);
    }
  }
  const std::string place = stray.section.empty() ? "at the top level" : "in " + stray.section;
  if (homes.empty()) {
    stray.entry->where.fail(
        fmt::format("unknown key {} {}; {}", quote(key), place,
                    suggest(key, here != nullptr ? here->keys : std::vector<std::string>())));
  }
  std::string places = std::erase(homes, "") > 0 ? "at the top level" : "";
  for (const std::string& home : homes) {
    places += fmt::format("{}{}{}", places.empty() ? "" : " or ",
                          home == homes.front() ? "under " : "", home);
  }
  stray.entry->where.fail(
      fmt::format("{} does not belong {}; it belongs {}", quote(key), place, places));
}

class Writer final : public Options {
 public:
  Node map = Node::map();

  void section(Text key, Declare declare, Text) override { keep(key, write_options(declare)); }

 private:
  void visit(const Option& option) override { keep(option.key, option.value); }

  void keep(Text key, const Node& value) {
    if (!is_empty(value)) map.set(std::string(key), value);
  }
};

}  // namespace

void read_options(const Node& map, std::string_view section, Options::Declare declare,
                  const std::vector<Options::Declare>& elsewhere) {
  const Stray stray = Reader::read(map, std::string(section), declare);
  if (stray.entry == nullptr) return;
  Catalogue catalogue;
  catalogue.collect(std::string(section), declare);
  for (const Options::Declare& other : elsewhere) catalogue.collect("", other);
  refuse_stray(stray, catalogue);
}

Node write_options(Options::Declare declare) {
  Writer writer;
  declare(writer);
  return std::move(writer.map);
}

std::string document_options(Options::Declare declare) {
  Catalogue catalogue;
  catalogue.collect("", declare);
  std::string page;
  for (const Catalogue::Section& section : catalogue.sections()) {
    if (!section.path.empty()) {
      page += fmt::format("\n### `{}`\n\n{}\n", section.path, section.help);
    }
    if (section.rows.empty()) continue;
    page += "\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n" + section.rows;
  }
  return page.erase(0, 1);
}

}  // namespace dbn
