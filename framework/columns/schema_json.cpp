#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cfloat>
#include <charconv>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/columns/consistency.hpp>
#include <dbn/data/limits.hpp>

// The stored form of a schema, which docs/columns.md describes. Old files must always open.
namespace dbn {
namespace columns {
namespace {

using Json = nlohmann::json;
using Names = std::span<const char* const>;

constexpr Index format = 1;
constexpr Index most_columns = limits::columns + 1;  // LIBSVM may use the index 0 too
constexpr std::array domain_names{"real", "bounded", "non_negative", "one_hot", "counts"};
constexpr std::array method_names{"none", "shared", "standard", "range", "magnitude"};
constexpr std::array task_names{"none", "classification", "regression"};

/// JSON takes only UTF-8, and a label may hold any bytes: all but printable ASCII become %XX.
std::string escape(const std::string& text) {
  std::string escaped;
  for (const unsigned char c : text) {
    escaped += c < ' ' || c > '~' || c == '%' ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return escaped;
}

template <class Item, class Write>
Json write_list(const std::vector<Item>& items, Write write) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(write(item));
  return list;
}

Json write_level(const Level& level) {
  Json written{{"text", escape(level.text)}};
  if (level.value) written["value"] = *level.value;
  return written;
}

Json write_column(const ColumnCoding& column) {
  if (const auto& category = column.category) {
    return {{"levels", write_list(category->levels.all(), write_level)},
            {"flag", category->flag},
            {"pooled", category->pooled}};
  }
  const NumberCoding& n = column.number;
  return {{"centre", n.centre},
          {"scale", n.scale},
          {"squashed", n.squashed},
          {"gain", n.gain},
          {"offset", n.offset}};
}

Json write_block(const InputBlock& block, const BlockCoding& coding) {
  const bool alike = !block.sparse && std::ranges::all_of(coding.columns, [&](const auto& column) {
    return !column.category && column.number == coding.columns.front().number;
  });
  const auto write_run = [](const ColumnList::Run& run) { return Json{run.first, run.count}; };
  return {{"name", escape(block.name)},
          {"request", escape(block.request)},
          {"units", escape(coding.units)},
          {"domain",
           {{"kind", domain_names[static_cast<Index>(block.domain.kind)]},
            {"lowest", block.domain.lowest},
            {"highest", block.domain.highest},
            {"levels", block.domain.levels}}},
          {"sparse", block.sparse},
          {"method", method_names[static_cast<Index>(coding.method)]},
          {"lowest", coding.lowest},
          {"highest", coding.highest},
          {"sources", write_list(coding.sources.runs(), write_run)},
          {"columns", alike ? Json::array({write_column(coding.columns.front())})
                            : write_list(coding.columns, write_column)},
          {"means", coding.means},
          {"scales", coding.scales}};
}

std::string read_text(const Json& stored) {
  const auto& escaped = stored.get_ref<const std::string&>();
  std::string text;
  for (const char* at = escaped.data(); at != escaped.data() + escaped.size(); ++at) {
    auto byte = static_cast<unsigned char>(*at);
    if (*at == '%') {
      require_stored(escaped.data() + escaped.size() - at > 2 &&
                         std::from_chars(at + 1, at + 3, byte, 16).ptr == at + 3,
                     "a text has a broken escape");
      at += 2;
    }
    text += static_cast<char>(byte);
  }
  return text;
}

double read_number(const Json& stored, double lowest = -DBL_MAX, double highest = DBL_MAX) {
  require_stored(stored.is_number(), "expected a number");
  const auto value = stored.get<double>();
  require_stored(value >= lowest && value <= highest, "a number is out of range");
  return value;
}

float read_float(const Json& stored) { return read_number(stored, -FLT_MAX, FLT_MAX); }
double read_scale(const Json& stored) { return read_number(stored, DBL_TRUE_MIN); }

Index read_index(const Json& stored, Index lowest, Index highest) {
  require_stored(stored.is_number_integer(), "expected a whole number");
  return static_cast<Index>(read_number(stored, lowest, highest));
}

template <class Enum>
Enum read_choice(const Json& stored, Names names) {
  const auto found = std::ranges::find(names, read_text(stored));
  require_stored(found != names.end(), quote(read_text(stored)) + " is unknown");
  return static_cast<Enum>(found - names.begin());
}

template <class Read>
auto read_list(const Json& stored, Read read) {
  std::vector<decltype(read(stored))> items;
  for (const Json& item : stored.get_ref<const Json::array_t&>()) items.push_back(read(item));
  return items;
}

std::vector<Index> read_places(const Json& stored, Index columns) {
  return read_list(stored, [&](const Json& place) { return read_index(place, 0, columns - 1); });
}

void read_levels(const Json& stored, Levels& levels) {
  for (const Json& item : stored.get_ref<const Json::array_t&>()) {
    Level level{read_text(item.at("text"))};
    if (item.contains("value")) level.value = read_number(item.at("value"));
    require_stored(levels.add(std::move(level)), "a level is repeated");
  }
}

ColumnCoding read_column(const Json& stored) {
  if (!stored.contains("levels")) {
    return {{read_number(stored.at("centre")), read_scale(stored.at("scale")),
             stored.at("squashed").get<bool>(), read_scale(stored.at("gain")),
             read_number(stored.at("offset"))}};
  }
  CategoryCoding category{.levels = Levels(),
                          .flag = stored.at("flag").get<bool>(),
                          .pooled = stored.at("pooled").get<bool>()};
  read_levels(stored.at("levels"), category.levels);
  const Index levels = category.levels.size();
  require_stored(levels > 0 && levels <= (category.flag ? 2 : Tally::most_levels) &&
                     !(category.flag && category.pooled),
                 "a category has the wrong number of levels");
  return {.category = std::make_shared<CategoryCoding>(std::move(category))};
}

void read_block(const Json& stored, InputCoding& inputs) {
  const Json& domain = stored.at("domain");
  InputBlock block{.name = read_text(stored.at("name")),
                   .request = read_text(stored.at("request")),
                   .domain = {read_choice<Domain::Kind>(domain.at("kind"), domain_names),
                              read_float(domain.at("lowest")), read_float(domain.at("highest")),
                              read_index(domain.at("levels"), 0, INT32_MAX)},
                   .sparse = stored.at("sparse").get<bool>()};
  BlockCoding coding{.method = read_choice<BlockCoding::Method>(stored.at("method"), method_names),
                     .units = read_text(stored.at("units")),
                     .lowest = read_number(stored.at("lowest"), -FLT_MAX, FLT_MAX),
                     .highest = read_number(stored.at("highest"), -FLT_MAX, FLT_MAX),
                     .columns = read_list(stored.at("columns"), read_column),
                     .means = read_list(stored.at("means"), read_float),
                     .scales = read_list(stored.at("scales"), read_float)};
  for (const Json& run : stored.at("sources").get_ref<const Json::array_t&>()) {
    const Index first = read_index(run.at(0), 0, inputs.heading.columns - 1);
    coding.sources.add(first, read_index(run.at(1), 1, inputs.heading.columns - first));
  }
  const Index count = coding.sources.size();
  if (coding.columns.size() == 1 && !coding.columns[0].category &&
      std::ssize(coding.means) == count) {
    coding.columns.resize(count, ColumnCoding(coding.columns[0]));
  }
  coding.finish(block);
  inputs.blocks.push_back(std::move(block));
  inputs.codings.push_back(std::move(coding));
}

InputCoding read_inputs(const Json& stored) {
  const Json& table = stored.at("table");
  InputCoding inputs;
  inputs.heading = {read_index(table.at("columns"), 0, most_columns),
                    read_list(table.at("names"), read_text),
                    read_index(table.at("first_number"), 0, 1), table.at("sparse").get<bool>()};
  inputs.targets = read_places(table.at("targets"), inputs.heading.columns);
  inputs.label_copies =
      read_places(table.value("label_copies", Json::array()), inputs.heading.columns);
  inputs.may_be_numbered = table.value("may_be_numbered", true);
  inputs.ids = read_list(stored.at("ids"), read_text);
  inputs.constants = read_list(stored.at("constants"), [](const Json& constant) {
    return ConstantColumn{read_text(constant.at("name")), read_text(constant.at("text"))};
  });
  for (const Json& block : stored.at("blocks").get_ref<const Json::array_t&>()) {
    read_block(block, inputs);
  }
  return inputs;
}

TargetCoding read_target(const Json& stored) {
  TargetCoding coding{.task = read_choice<Task>(stored.at("task"), task_names),
                      .table_columns = read_index(stored.at("table_columns"), 0, most_columns)};
  coding.places = read_places(stored.at("places"), coding.table_columns);
  read_levels(stored.at("classes"), coding.classes);
  Target& target = coding.target;
  for (const Level& level : coding.classes.all()) target.classes.push_back(level.text);
  target.columns = read_list(stored.at("columns"), read_text);
  target.class_shares =
      read_list(stored.at("shares"), [](const Json& share) { return read_number(share, 0, 1); });
  target.means = read_list(stored.at("means"), [](const Json& mean) { return read_number(mean); });
  target.scales = read_list(stored.at("scales"), read_scale);
  return coding;
}

}  // namespace
}  // namespace columns

std::string Schema::to_json() const {
  using namespace columns;
  Json blocks = Json::array();
  for (std::size_t b = 0; b < inputs_->blocks.size(); ++b) {
    blocks.push_back(write_block(inputs_->blocks[b], inputs_->codings[b]));
  }
  const auto write_constant = [](const ConstantColumn& constant) {
    return Json{{"name", escape(constant.name)}, {"text", escape(constant.text)}};
  };
  Json stored{{"format", format},
              {"table",
               {{"columns", inputs_->heading.columns},
                {"names", write_list(inputs_->heading.names, escape)},
                {"first_number", inputs_->heading.first_number},
                {"sparse", inputs_->heading.sparse},
                {"targets", inputs_->targets}}},
              {"ids", write_list(inputs_->ids, escape)},
              {"constants", write_list(inputs_->constants, write_constant)},
              {"target",
               {{"task", task_names[static_cast<Index>(task())]},
                {"columns", write_list(target().columns, escape)},
                {"places", target_->places},
                {"table_columns", target_->table_columns},
                {"classes", write_list(target_->classes.all(), write_level)},
                {"shares", target().class_shares},
                {"means", target().means},
                {"scales", target().scales}}}};
  if (!inputs_->label_copies.empty()) stored["table"]["label_copies"] = inputs_->label_copies;
  if (!inputs_->may_be_numbered) stored["table"]["may_be_numbered"] = false;
  stored["blocks"] = std::move(blocks);
  return stored.dump();
}

Schema Schema::from_json(std::string_view text) {
  using namespace columns;
  Schema schema;
  try {
    const Json stored = Json::parse(text);
    if (read_index(stored.at("format"), 1, INT32_MAX) > format) {
      throw InputError("the model's columns are stored in a format newer than this program");
    }
    schema.inputs_ = std::make_shared<InputCoding>(read_inputs(stored));
    schema.target_ = std::make_shared<TargetCoding>(read_target(stored.at("target")));
  } catch (const Json::exception& error) {
    require_stored(false, quote(error.what()));
  }
  check_stored(*schema.inputs_, *schema.target_);
  return schema;
}

}  // namespace dbn
