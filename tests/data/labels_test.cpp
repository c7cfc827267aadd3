#include "files.hpp"

namespace dbn::test {
namespace {

std::string labels_of(std::string_view labels, std::string_view inputs = "a,b\n1,2\n3,4\n5,6\n") {
  const Folder folder;
  return show(*Data::read(folder.write("x.csv", inputs), folder.write("y.csv", labels)).labels);
}

TEST_CASE("the inputs' rows settle whether labels have a header") {
  CHECK(labels_of("pear\nfig\nplum\n") == "x1 / <pear> / <fig> / <plum>");
  CHECK(labels_of("fruit\npear\nfig\nplum\n") == "fruit / <pear> / <fig> / <plum>");
  CHECK(labels_of("1\n0\n1\n") == "x1 / 1 / 0 / 1");
  CHECK(labels_of("y\n1\n0\n1\n") == "y / 1 / 0 / 1");
  CHECK(labels_of("class 1\nclass 2\nclass 1\n") == "x1 / <class 1> / <class 2> / <class 1>");
  CHECK(labels_of("pear\n", "1,2\n") == "x1 / <pear>");
  CHECK(labels_of("0\n7\n", "0,1,2\n.5,.2,.1\n") == "0 / 7");
  CHECK(labels_of(",u,v\n0,1,2\n", "1,2\n") == "u v / 1 2");
  CHECK(labels_of("1,5\n2,5\n", "a;b\n1;2\n3;4\n") == "x1 / 1.5 / 2.5");
}

TEST_CASE("an empty line is a missing label where the count shows it") {
  CHECK(labels_of("y\n1\n\n0\n") == "y / 1 / _ / 0");
  CHECK(labels_of("y\n\n1\n\n") == "y / _ / 1 / _");
  CHECK(labels_of("u,v\n1,2\n,\n3,4\n") == "u v / 1 2 / _ _ / 3 4");
  CHECK(labels_of("y\n1\n\n0\n", "a,b\n1,2\n,\n3,4\n") == "y / 1 / _ / 0");
  CHECK(labels_of("y\n1\n\n0\n1\n\n") == "y / 1 / 0 / 1");
  CHECK(labels_of("y\n1\n\n0\n", "a,b\n1,2\n\n3,4\n") == "y / 1 / 0");
}

TEST_CASE("labels never shift against their rows") {
  check_refused([] { labels_of("1\n0\n1\n1\n"); }, {"x.csv has 3 rows", "y.csv has 4 labels"});
  check_refused([] { labels_of("y\n1\n0\n"); }, {"2 labels"});
  check_refused([] { labels_of("fig\npear\nfig\nplum\n"); }, {"4 labels"});
  check_refused([] { labels_of("fruit\npear\n\nfig\n"); }, {"empty lines", "NA"});
  check_refused([] { labels_of("fruit\npear\nfig\n\n"); }, {"empty lines", "NA"});
  check_refused([] { labels_of("1\n0\n\n1\n", "1,2\n\n3,4\n5,6\n"); }, {"empty lines"});
  check_refused([] { labels_of("1\n0\n1\n", "1\n\n3\n"); }, {"2 rows", "write NA"});
}

}  // namespace
}  // namespace dbn::test
