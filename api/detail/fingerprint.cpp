#include <dbn/detail/fingerprint.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include <dbn/detail/trainer.hpp>
#include <dbn/graph/net.hpp>
#include <dbn/spec/yaml.hpp>

namespace dbn::detail {
namespace {

constexpr Index most_cells = 20'000'000;  // of one table

// The same on every machine and with every standard library, which std::hash is not.
class Hash {
 public:
  void add(Index number) { bits_ = (key() / number).bits(); }

  template <class Range>
  void add_all(const Range& values) {
    const auto bytes = std::as_bytes(std::span(values));
    add(std::ssize(bytes));
    for (std::size_t at = 0; at < bytes.size(); at += sizeof bits_) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
      bits_ = RandomKey(bits_ ^ word).bits();
    }
  }

  void add(const Table& table) {
    add(table.rows());
    const bool sparse = table.layout() == Table::Layout::sparse;
    std::vector<double> numbers(sparse ? 0 : table.columns());
    const Index cost = std::max<Index>(std::ssize(numbers), 100);
    for (const Index row : spread_rows(table.rows(), divide_up(most_cells, cost))) {
      if (sparse) {
        add_all(table.sparse_row(row).indices);
        add_all(table.sparse_row(row).values);
        continue;
      }
      table.numbers(row, 0, numbers);
      for (Index column = 0; column < table.columns(); ++column) {
        if (!std::isnan(numbers[column])) continue;
        numbers[column] = 0;
        add_all(table.text(row, column));
      }
      add_all(numbers);
    }
  }

  RandomKey key() const { return RandomKey(bits_); }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace

std::string fingerprint(const Node& description, const std::string& encoding, const Tensors& start,
                        const Data& data, const TrainOptions& options) {
  Hash hash;
  hash.add_all(to_yaml(description));
  hash.add_all(encoding);
  hash.add(static_cast<Index>(training_precision(Description(description).settings())));
  hash.add(is_native(Precision::int8) ? std::lround(left_levels()) : 0);
  hash.add(options.folds);
  hash.add_all(options.group);
  for (const auto& [name, tensor] : start) hash.add_all(tensor.values);
  std::vector<Data> parts = all_parts(data, options);
  hash.add(std::ssize(parts));
  if (options.valid) parts.push_back(*options.valid);
  for (const Data& part : parts) {
    hash.add(part.table);
    if (!part.weights.empty()) hash.add_all(part.weights);
    if (part.labels) hash.add(*part.labels);
  }
  return std::to_string(hash.key().bits());
}

}  // namespace dbn::detail
