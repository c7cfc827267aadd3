#include <dbn/columns/schema.hpp>

#include <cmath>
#include <set>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/columns/fit.hpp>
#include <dbn/columns/label_copies.hpp>
#include <dbn/columns/name_finder.hpp>
#include <dbn/columns/notes.hpp>
#include <dbn/columns/target_columns.hpp>

namespace dbn {
namespace columns {
namespace {

/// The main table's, widened to the widest sparse part: such a file ends at its last non-zero.
Heading heading_of(std::span<const Data> parts) {
  Heading heading = Heading::of(parts.front().table);
  if (!heading.sparse || !heading.names.empty()) return heading;
  for (const Data& part : parts) {
    const Heading other = Heading::of(part.table);
    if (!other.sparse) continue;
    heading.columns =
        std::max(heading.columns, other.columns + other.first_number - heading.first_number);
  }
  return heading;
}

/// Whether the first column holds distinct whole numbers, as row numbers in any order do.
bool may_be_numbered(const Table& table) {
  std::set<double> seen;
  return table.columns() > 0 && std::ranges::all_of(spread_rows(table, 64), [&](Index row) {
           const double value = table.number(row, 0);
           return value == std::trunc(value) && seen.insert(value).second;
         });
}

/// The columns that no input may take: the targets, and what gives the labels away.
std::vector<Index> withhold(const Data& data, const TargetColumns& targets,
                            const DataSettings& settings, std::span<const InputRequest> requests,
                            InputCoding& inputs, Observer& observer) {
  std::vector<Index> withheld = inputs.targets;
  std::vector<std::string> named, equal;
  for (const LabelCopy& copy : find_label_copies(data, targets)) {
    const std::string name = inputs.heading.name(copy.column);
    const auto lists_it = [&](const auto& list) { return std::ranges::count(list, name) > 0; };
    if (!copy.by_name && std::ranges::any_of(requests, lists_it, &InputRequest::columns)) {
      inputs.label_copies.push_back(copy.column);
    } else {
      withheld.push_back(copy.column);
      if (!lists_it(settings.ignore)) (copy.by_name ? named : equal).push_back(name);
    }
  }
  if (!named.empty()) observer.note("left out for having the labels' name: " + list_quoted(named));
  if (!equal.empty()) {
    observer.warn(
        "left out for being equal to the labels in every labelled row: " + list_quoted(equal) +
        " (an input keeps a column that its `columns` names exactly)");
  }
  return withheld;
}

void check_scaling(const InputRequest& request) {
  if (!request.domain || request.scale == Scaling::automatic || request.scale == Scaling::none) {
    return;
  }
  const Domain::Kind kind = request.domain->kind;
  const bool standard = request.scale == Scaling::standard;
  if (kind == Domain::Kind::counts || kind == Domain::Kind::one_hot ||
      (kind == Domain::Kind::bounded && standard)) {
    request.where.fail("input " + quote(request.name) + ": " + request.units +
                       " units cannot take `scale: " + (standard ? "standard" : "range") +
                       "`; leave `scale` out");
  }
}

FittedInput fit_input(const Training& training, const InputRequest& request,
                      const ColumnList& sources) {
  check_scaling(request);
  if (training.heading.sparse) {
    if (auto block = fit_sparse(training, request, sources)) return {{std::move(*block)}};
  }
  return fit_dense(training, request, sources);
}

/// Collects notes and warnings into the rest of one sentence.
struct Reasons : Observer {
  std::string text;
  void note(std::string_view line) override { text.append("; ").append(line); }
  void warn(std::string_view line) override { note(line); }
};

void fit_inputs(const Training& training, const Selection& selection,
                std::span<const InputRequest> requests, InputCoding& inputs, Observer& observer) {
  std::vector<Candidate> left_out;
  for (std::size_t r = 0; r < requests.size(); ++r) {
    FittedInput fitted = fit_input(training, requests[r], selection.inputs[r]);
    if (fitted.blocks.empty()) {
      Reasons reasons;
      report_left_out(fitted.left_out, reasons);
      requests[r].where.fail(training.parts.front().table().source() +
                             " has no column that input " + quote(requests[r].name) +
                             " can learn from" + reasons.text);
    }
    for (FittedBlock& made : fitted.blocks) {
      // Refuses a part that lacks one of the columns.
      for (const ColumnMatch& part : training.parts) part.complete_view(made.coding.sources);
      inputs.blocks.push_back(std::move(made.block));
      inputs.codings.push_back(std::move(made.coding));
      observer.note(inputs.blocks.back().name + ": " +
                    describe_block(inputs, std::ssize(inputs.blocks) - 1, names_in_a_note));
    }
    if (!fitted.formatted_categories.empty()) {
      observer.warn("taken as categories, though they look like numbers: " +
                    list_quoted(fitted.formatted_categories) +
                    "; rewrite them as plain numbers, or confirm it in data.categorical");
    }
    std::ranges::move(fitted.left_out, std::back_inserter(left_out));
  }
  report_left_out(left_out, observer);
  for (const Candidate& column : left_out) {
    if (column.is_input()) inputs.constants.push_back({column.name, constant_text(column)});
    if (column.kind == Kind::number_id || column.kind == Kind::text_id) {
      inputs.ids.push_back(column.name);
    }
  }
}

}  // namespace
}  // namespace columns

Schema::Schema()
    : inputs_(std::make_shared<columns::InputCoding>()),
      target_(std::make_shared<columns::TargetCoding>()) {}

Schema Schema::fit(std::span<const Data> parts, const DataSettings& settings,
                   std::span<const InputRequest> requests, Observer& observer) {
  if (parts.empty()) throw InputError("there is no data to learn from");
  const Data& main = parts.front();
  if (main.rows() == 0) throw InputError(main.table.source() + " has no rows to learn from");

  const columns::TargetColumns found = columns::named_targets(main, settings.target);
  const auto target = std::make_shared<columns::TargetCoding>(place_targets(main, found));
  const auto inputs = std::make_shared<columns::InputCoding>();
  inputs->heading = columns::heading_of(parts);
  inputs->targets = target->places;
  std::ranges::sort(inputs->targets);
  if (!settings.target.empty() && target->places.empty() && main.table.has_header() &&
      target->target.columns != settings.target) {
    observer.warn(main.table.source() + " does not hold the target " +
                  list_quoted(settings.target) + ", so the labels are the target");
  }

  inputs->may_be_numbered = columns::may_be_numbered(main.table);
  const std::vector<Index> withheld =
      columns::withhold(main, found, settings, requests, *inputs, observer);
  const columns::Selection selection =
      select_columns(inputs->heading, main.table.source(), withheld, settings, requests);
  inputs->ids = inputs->heading.names_of(selection.ids);
  columns::Training training{inputs->heading, selection.hints};
  for (const Data& part : parts) training.parts.emplace_back(*inputs, *target, part);
  columns::fit_inputs(training, selection, requests, *inputs, observer);

  Schema schema;
  schema.inputs_ = inputs;
  schema.target_ = target;
  return schema;
}

Schema Schema::unscaled(const Table& table, const InputRequest& request, bool strict) {
  const Domain& domain = request.domain.value();
  if (domain.kind == Domain::Kind::one_hot) {
    request.where.fail(request.units + " units take categories, not numbers as they are");
  }
  if (table.rows() == 0 || table.columns() == 0) throw InputError(table.source() + " is empty");
  const auto inputs = std::make_shared<columns::InputCoding>();
  inputs->heading = columns::Heading::of(table);
  InputBlock& block = inputs->blocks.emplace_back(InputBlock{request.name, request.name, domain});
  block.sparse = inputs->heading.sparse && columns::keeps_zeros(domain);
  columns::BlockCoding& coding = inputs->codings.emplace_back();
  coding.units = request.units;
  coding.sources.add(0, table.columns());
  coding.bound(strict ? domain : Domain{});
  for (Index column = 0; column < table.columns() && !block.sparse; ++column) {
    const double first = table.number(0, column);
    coding.columns.emplace_back();
    coding.means.push_back(coding.clamp(std::isnan(first) ? 0 : first));
  }
  coding.finish(block);

  Schema schema;
  schema.inputs_ = inputs;
  return schema;
}

const std::vector<InputBlock>& Schema::blocks() const { return inputs_->blocks; }
Task Schema::task() const { return target_->task; }
const Target& Schema::target() const { return target_->target; }
const std::vector<std::string>& Schema::id_columns() const { return inputs_->ids; }
const std::vector<ConstantColumn>& Schema::constant_columns() const { return inputs_->constants; }
std::string Schema::describe(Index block, Index most_names) const {
  return describe_block(*inputs_, block, most_names);
}

std::vector<std::string> Schema::column_names(Index block) const {
  return inputs_->heading.names_of(inputs_->codings.at(block).sources.expand());
}

std::vector<std::string> Schema::table_columns() const {
  columns::ColumnList all;
  all.add(0, inputs_->heading.columns);
  return inputs_->heading.names_of(all.expand());
}

std::vector<Index> Schema::locate(const std::vector<std::string>& names, const Data& data) const {
  const columns::NameFinder finder(inputs_->heading);
  const columns::ColumnMatch match(*inputs_, *target_, data);
  std::vector<Index> places;
  for (const std::string& name : names) {
    const auto source = finder.exact(name);
    places.push_back(source ? match.find(*source) : -1);
  }
  return places;
}

}  // namespace dbn
