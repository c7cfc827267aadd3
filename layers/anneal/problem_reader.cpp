#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/csv/spelling.hpp>
#include <dbn/data/csv/splitter.hpp>
#include <dbn/layers/anneal/problem.hpp>

// The lines of a problem file:
//   [names of columns]
//   [VARIABLES TERMS | p qubo TOPOLOGY VARIABLES DIAGONALS COUPLERS]
//   I J WEIGHT, for each term
namespace dbn {
namespace {

class ProblemReader {
 public:
  ProblemReader(ProblemFormat format, const std::string& source)
      : format_(format), source_(source), first_(format == ProblemFormat::maxcut ? 1 : 0) {}

  void read_line(std::string_view line) {
    ++line_number_;
    line_ = csv::trim(line);
    if (terms_.empty()) check_dialect();
    split();
    if (words_.empty() || words_[0] == "c") return;
    const bool at_top = terms_.empty() && !sizes_;
    if (at_top && words_.size() == 6 && words_[0] == "p" && words_[1] == "qubo") {
      require_format(ProblemFormat::qubo, "qubo");
      sizes_ = {variable_count(3), term_count(4) + term_count(5), line_number_};
    } else if (terms_.empty() && std::ranges::none_of(words_, is_number)) {
      check_names();
    } else if (at_top && words_.size() == 2) {
      sizes_ = {variable_count(0), term_count(1), line_number_};
    } else {
      add_term();
    }
  }

  Problem finish() {
    if (!sizes_ && terms_.empty()) throw InputError(source_ + " has no lines of 'i j weight'");
    if (sizes_ && sizes_->terms != std::ssize(terms_)) {
      throw InputError(fmt::format("{}: line {} announces {}, but the file has {}", source_,
                                   sizes_->line, count_of(sizes_->terms, "term"), terms_.size()));
    }
    return {format_, std::move(terms_), sizes_ ? sizes_->variables : 0};
  }

 private:
  struct Sizes {
    Index variables, terms, line;
  };

  static bool is_number(const std::string& word) { return csv::plain_number(word).has_value(); }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}, line {}: {}", source_, line_number_, cause));
  }

  void require_format(ProblemFormat format, std::string_view name) const {
    if (format_ != format) refuse(fmt::format("{} calls for --format {}", quote(line_), name));
  }

  // Comments by which other programs say that the numbers mean something else.
  void check_dialect() const {
    if (line_.ends_with("vartype=SPIN")) require_format(ProblemFormat::ising, "ising");
    if (line_.ends_with("vartype=BINARY")) require_format(ProblemFormat::qubo, "qubo");
    if (line_.starts_with("%%MatrixMarket")) {
      refuse("this is a Matrix Market file; expected plain lines of 'i j weight'");
    }
  }

  // What follows the first word separates all of them.
  void split() {
    const std::string_view text = line_.substr(0, std::min(line_.find('#'), line_.find("//")));
    const std::size_t next = text.find_first_not_of(" \t", text.find_first_of(" \t,;|"));
    const bool marked = next != std::string_view::npos &&
                        std::string_view(",;|").find(text[next]) != std::string_view::npos;
    words_.clear();
    if (text.starts_with('%')) return;
    constexpr std::size_t most_words = 64;
    for (csv::Cells cells(text, 0, marked ? text[next] : ' ');
         !cells.done() && words_.size() < most_words;) {
      words_.push_back(cells.take().text());
    }
    while (!words_.empty() && words_.back().empty()) words_.pop_back();
  }

  void check_names() const {
    const auto names_weight = [](const std::string& word) {
      return csv::same_word(word, "weight") || csv::same_word(word, "w") ||
             csv::same_word(word, "value");
    };
    if (words_.size() == 3 && (names_weight(words_[0]) || names_weight(words_[1]))) {
      refuse("expected the columns in the order 'i j weight', got " + quote(line_));
    }
  }

  Index whole_number(Index word, std::string_view what, Index lowest, Index highest,
                     std::string_view hint = "") const {
    const double value = csv::plain_number(words_[word]).value_or(NAN);
    if (value != std::floor(value) || value < lowest || value > highest) {
      refuse(fmt::format("expected {} from {} to {}, got {}{}", what, lowest, highest,
                         quote(words_[word]), hint));
    }
    return static_cast<Index>(value);
  }
  Index variable_count(Index word) const {
    return whole_number(word, "'i j weight', or a number of variables", 1, Problem::most_variables);
  }
  Index term_count(Index word) const {
    return whole_number(word, "'i j weight', or a number of terms", 0, Problem::most_terms);
  }
  Index variable(Index word) const {
    const Index count = sizes_ ? sizes_->variables : Problem::most_variables;
    std::string hint =
        sizes_ ? ". A first line of two numbers counts the variables and the terms" : "";
    if (sizes_ && first_ == 0) hint += "; only --format maxcut numbers variables from 1";
    return whole_number(word, "a variable", first_, first_ + count - 1, hint) - first_;
  }

  void add_term() {
    const bool plain_edge = format_ == ProblemFormat::maxcut && words_.size() == 2;
    if (words_.size() != 3 && !plain_edge) refuse("expected 'i j weight', got " + quote(line_));
    if (terms_.empty()) weighted_ = !plain_edge;
    if (weighted_ == plain_edge) {
      refuse("expected a weight on every line or on none, got " + quote(line_));
    }
    if (std::ssize(terms_) == Problem::most_terms) {
      refuse("this is past the limit of " + count_of(Problem::most_terms, "term"));
    }
    const ProblemTerm term{variable(0), variable(1),
                           plain_edge ? 1 : csv::plain_number(words_[2]).value_or(NAN)};
    if (!(std::abs(term.weight) <= Problem::largest_weight)) {
      refuse(fmt::format("expected a weight such as -1234.5, of size {} at most, got {}",
                         Problem::largest_weight, quote(words_[2])));
    }
    terms_.push_back(term);
  }

  ProblemFormat format_;
  const std::string& source_;
  Index first_;  ///< the number of the first variable
  Index line_number_ = 0;
  std::string_view line_;
  std::vector<std::string> words_;
  std::optional<Sizes> sizes_;
  bool weighted_ = true;
  std::vector<ProblemTerm> terms_;
};

}  // namespace

Problem Problem::parse(std::string_view text, ProblemFormat format, const std::string& source) {
  ProblemReader reader(format, source);
  for (csv::Lines lines(text); !lines.done();) reader.read_line(lines.take());
  return reader.finish();
}

}  // namespace dbn
