#include <dbn/units/unit_type.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include <dbn/base/words.hpp>
#include <dbn/spec/options.hpp>

namespace dbn {
namespace {

/// Far above any real unit's options or parameters.
constexpr Index most_entries = 64;

std::span<const dbn_option> options_of(const dbn_unit& table) {
  return {table.options, static_cast<std::size_t>(table.option_count)};
}

template <class Entry, class Test>
bool is_list(const Entry* entries, Index count, Test valid) {
  return count == 0 || (count > 0 && count <= most_entries && entries != nullptr &&
                        std::all_of(entries, entries + count, valid));
}

bool is_option(const dbn_option& option) {
  return option.name != nullptr && std::string_view(option.name) != "type" &&
         option.help != nullptr && option.lowest <= option.fallback &&
         option.fallback <= option.highest;
}

/// The fields that both sides know, and whole ones only: half a pointer would pass for a function.
dbn_unit known_part(const dbn_unit* table) {
  dbn_unit known{};
  if (table == nullptr) return known;
  const std::size_t size = std::min(table->size, sizeof(known));
  std::memcpy(&known, table, size - size % sizeof(void*));
  return known;
}

/// What is wrong with a table, or nothing.
std::string fault_of(const dbn_unit& table) {
  if (table.size < offsetof(dbn_unit, name)) return "it gives no table with a size";
  if (table.abi != DBN_UNIT_ABI) {
    return fmt::format("it was built for ABI {}, and this library has ABI {}", table.abi,
                       DBN_UNIT_ABI);
  }
  const std::pair<const char*, bool> required[] = {
      {"name", table.name != nullptr},
      {"summary", table.summary != nullptr},
      {"describe", table.describe != nullptr},
      {"start", table.start != nullptr},
      {"mean", table.mean != nullptr},
      {"sample", table.sample != nullptr},
      {"mean_backward", table.mean_backward != nullptr},
      {"energy", table.energy != nullptr || table.log_normaliser == nullptr},
      {"log_normaliser", table.log_normaliser != nullptr || table.energy == nullptr},
      {"energy_gradient", table.energy_gradient != nullptr || table.parameter_count <= 0},
  };
  for (const auto& [field, present] : required) {
    if (!present) return fmt::format("its table lacks '{}'", field);
  }
  if (!is_list(table.options, table.option_count, is_option)) {
    return fmt::format(
        "expected at most {} options, each with a name other than 'type', help and a default in "
        "its range",
        most_entries);
  }
  if (!is_list(table.parameters, table.parameter_count,
               [](const char* name) { return name != nullptr; })) {
    return fmt::format("expected at most {} parameters, each with a name", most_entries);
  }
  return {};
}

std::string fault_of(const dbn_traits& traits) {
  if (traits.support < DBN_CONTINUOUS || traits.support > DBN_COUNTS) {
    return fmt::format("its support is {}, which is no dbn_support", traits.support);
  }
  if (!(traits.lowest < traits.highest)) {
    return fmt::format("expected lowest < highest, got {} and {}", traits.lowest, traits.highest);
  }
  if (traits.support == DBN_DISCRETE &&
      (traits.levels < 2 || std::isinf(traits.highest - traits.lowest))) {
    return fmt::format(
        "a discrete unit needs 2 or more levels in a finite range, got {} from {} to {}",
        traits.levels, traits.lowest, traits.highest);
  }
  if (!(traits.rate_scale > 0) || std::isinf(traits.rate_scale)) {
    return fmt::format("expected a finite rate_scale above 0, got {}", traits.rate_scale);
  }
  return {};
}

void declare(Options& options, const dbn_unit& table, std::vector<double>& values) {
  std::string type = table.name;
  options.add("type", type, "the unit's name");
  for (double* value = values.data(); const dbn_option& option : options_of(table)) {
    const Range range{option.lowest, option.highest};
    if ((option.flags & DBN_WHOLE_NUMBER) != 0) {
      Index whole = std::lround(*value);
      options.add(option.name, whole, range, option.help);
      *value++ = static_cast<double>(whole);
    } else {
      options.add(option.name, *value++, range, option.help);
    }
  }
}

}  // namespace

UnitType UnitType::from_table(const dbn_unit* table, const Node& units,
                              std::filesystem::path file) {
  UnitType type{.file = std::move(file)};
  const auto refuse = [&](const std::string& fault) {
    if (fault.empty()) return;
    units.where.fail(fmt::format("cannot use the plugin {}: {}", type.file.string(), fault));
  };
  type.table = known_part(table);
  refuse(fault_of(type.table));

  for (const dbn_option& option : options_of(type.table)) type.options.push_back(option.fallback);
  if (units.kind == Node::Kind::map) {
    read_options(units, fmt::format("{} units", type.name()),
                 [&](Options& options) { declare(options, type.table, type.options); });
  }
  type.traits.size = sizeof(dbn_traits);
  type.table.describe(type.options.data(), &type.traits);
  refuse(fault_of(type.traits));
  return type;
}

Node UnitType::to_node() const {
  if (options.empty()) return Node::scalar(name());
  std::vector<double> values = options;
  return write_options([&](Options& writer) { declare(writer, table, values); });
}

}  // namespace dbn
