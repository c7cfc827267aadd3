#include <dbn/finetune/teacher.hpp>

#include <algorithm>

namespace dbn {

Teacher::Teacher(const Examples& training, double weight, const Team& team)
    : weight_(static_cast<float>(weight / rows_per_label)) {
  std::vector<Index> rows(training.rows.begin(), training.rows.end());
  std::ranges::set_difference(row_range(0, training.inputs.rows()), training.targets.labelled,
                              std::back_inserter(rows));
  pool_ = team.held(rows);
  if (pool_.empty()) pool_ = {rows.front()};  // this process is always idle
}

std::span<const Index> Teacher::batch(std::span<const Index> labelled, Index classes,
                                      RandomKey key) {
  batch_.assign(labelled.begin(), labelled.end());
  for (Index draw = 0; draw < rows_per_label; ++draw) {
    const RandomKey own = key / draw;
    for (Index r = 0; r < std::ssize(labelled); ++r) {
      batch_.push_back(pool_[own.row_bits(r) % pool_.size()]);
    }
  }
  answers_ = Tensor(std::ssize(batch_), classes);
  return batch_;
}

void Teacher::keep_answer(const Tile& output, Index r, float* gradient) {
  const std::span<float> answer = answers_.row(output.first_row + r);
  std::copy_n(output.row(r), output.columns, answer.begin());
  std::ranges::copy(answer, gradient);
  gradient[std::ranges::max_element(answer) - answer.begin()] -= 1;
}

void Teacher::compare(const Tile& output, Index r, float* gradient) const {
  for (Index c = 0; c < output.columns; ++c) {
    gradient[c] = weight_ * (output.row(r)[c] - answers_(output.first_row + r, c));
  }
}

}  // namespace dbn
