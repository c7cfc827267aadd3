#include <dbn/base/words.hpp>

#include "support/helpers.hpp"

namespace dbn::test {

TEST_CASE("quote spells out control characters and cuts between whole letters") {
  CHECK(quote("") == "''");
  CHECK(quote("a\tb\x1b[0m\x7f") == "'a\\x09b\\x1b[0m\\x7f'");
  CHECK(quote(std::string(60, 'x')) == "'" + std::string(60, 'x') + "'");
  CHECK(quote(std::string(61, 'x')) == "'" + std::string(60, 'x') + "...'");
  CHECK(quote(std::string(59, 'x') + "é") == "'" + std::string(59, 'x') + "...'");
}

TEST_CASE("list_of joins names and counts those past the most") {
  using Names = std::vector<std::string>;
  CHECK(list_of(Names{}).empty());
  CHECK(list_of(Names{"a"}) == "a");
  CHECK(list_of(Names{"a", "b", "c"}) == "a, b and c");
  CHECK(list_of(Names{"a", "b", "c", "d"}, 2) == "a, b and 2 more");
  CHECK(list_quoted(Names{"a", "b", "c"}, 2) == "'a', 'b' and 1 more");
}

TEST_CASE("count_of groups digits and forms the plural") {
  CHECK(count_of(0, "row") == "0 rows");
  CHECK(count_of(1, "row") == "1 row");
  CHECK(count_of(999, "row") == "999 rows");
  CHECK(count_of(1'234'567, "row") == "1,234,567 rows");
}

TEST_CASE("suggest names the nearest word, or else all of them") {
  const std::vector<std::string> known = {"rate", "epochs", "momentum"};
  CHECK(suggest("epoch", known) == "did you mean 'epochs'?");
  CHECK(suggest("RATE", known) == "did you mean 'rate'?");
  CHECK(suggest("learning_rate", known) == "did you mean 'rate'?");
  CHECK(suggest("xyz", known) == "expected one of 'rate', 'epochs' and 'momentum'");
  CHECK(suggest("xyz", {}) == "there are none");
}

}  // namespace dbn::test
