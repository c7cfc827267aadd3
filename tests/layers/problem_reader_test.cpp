#include "support/models.hpp"

namespace dbn::test {
namespace {

std::string terms_read(std::string_view text, ProblemFormat format = ProblemFormat::qubo) {
  const Folder folder;
  const Problem problem = read_problem(folder.write("p.txt", text), format);
  std::string terms = fmt::format("{}:", problem.variables());
  for (const auto& [i, j, weight] : problem.terms())
    terms += fmt::format(" {},{},{}", i, j, weight);
  return terms;
}

}  // namespace

TEST_CASE("a problem reads the same however it was saved") {
  for (const char* text : {
           "0 0 -1\n0 2 2.5\n",
           "\xEF\xBB\xBF# a comment, with 1 2 3\r\n\r\n  0\t0\t-1 # linear\r\n0   2   +2.5",
           "i,j,weight\r0,0,-1\r,,\r0, 2, 2.5,\r",
           "A title\n\"from\";\"to\";\"w\"\n\"0\";\"0\";\"-1\"\n0;2;2.5\n",
           "0.000000e+00 0.000000e+00 -1.000000e+00\n0.0 2.0 25e-1\n",
           "% sizes\n3 2\n0 0 -1\n0 2 2.5 // a pair\n",
           "c from qbsolv\np qubo 0 3 1 1\n0 0 -1\nc couplers\n0 2 2.5\n",
           "# vartype=BINARY\n0 0 -1\n0 2 2.5\n",
       }) {
    CHECK_MESSAGE(terms_read(text) == "3: 0,0,-1 0,2,2.5", text);
  }
  CHECK(terms_read("4 2 \n1 2 1\n3 1 -1\n", ProblemFormat::maxcut) == "4: 0,1,1 2,0,-1");
  CHECK(terms_read("3 2\n1 2\n2 3\n", ProblemFormat::maxcut) == "3: 0,1,1 1,2,1");
}

TEST_CASE("a problem that could be misread is refused with its line and the cause") {
  const auto refused = [](const char* text, const std::vector<std::string>& parts,
                          ProblemFormat format = ProblemFormat::qubo) {
    check_refused([&] { terms_read(text, format); }, parts);
  };
  refused("# nothing\n", {"p.txt has no lines"});
  refused("0 1 2\n0 1\n", {"line 2", "'i j weight'", "'0 1'"});
  refused("0 1 2 3\n", {"line 1", "'i j weight'"});
  refused("0 1 2\nend of file\n", {"line 2", "'end'"});
  refused("0 1.5 2\n", {"a variable", "'1.5'"});
  refused("-1 1 2\n", {"a variable from 0", "'-1'"});
  refused("0 99999999999 2\n", {"to 16777215"});
  refused("0 1 1,5\n", {"a weight", "'1,5'"});
  refused("0 1 inf\n", {"a weight", "'inf'"});
  refused("weight,i,j\n1,0,1\n", {"order"});
  refused("3 5\n0 1 1\n", {"announces 5 terms", "has 1"});
  refused("2 1\n1 2 1\n", {"line 2", "--format maxcut"});
  refused("# vartype=SPIN\n0 1 1\n", {"--format ising"});
  refused("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1\n", {"Matrix Market"});
  refused("2 1\n0 1 1\n", {"from 1 to 2", "'0'"}, ProblemFormat::maxcut);
  refused("3 2\n1 2 1\n2 3\n", {"line 3", "every line or on none"}, ProblemFormat::maxcut);
}

}  // namespace dbn::test
