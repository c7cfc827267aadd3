// Ways in which such tools mishandle their users' files, settings and memory.
#include "support/models.hpp"
#include "support/process.hpp"

namespace dbn::test {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool memory_is_measurable = false;  // the sanitizer holds on to freed blocks
#else
constexpr bool memory_is_measurable = true;
#endif

const char* const small_classifier = "layers: [{type: rbm, size: 16}, {type: classifier}]";

std::string three_groups(const std::array<std::string, 3>& labels) {
  std::string csv = "x,y\n";
  for (int r = 0; r < 18; ++r)
    csv += fmt::format("{},{}\n", r % 3 * 10 + r / 10.0, labels.at(r % 3));
  return csv;
}

// Runs a page's shell blocks that follow "<!-- checked -->". A comment "# prints: NAME VALUE"
// must be met within 0.015, which is what CPUs with other arithmetic may differ by.
void check_page(const std::string& page) {
  const Folder folder;
  run_ok(folder, R"(ln -s "$SOURCE/models" "$SOURCE/examples" .)");
  bool checked = false;
  int figures = 0;
  std::string command, printed;
  for (const std::string& line : split(read_bytes(in_source(page)))) {
    if (line == "<!-- checked -->" || line == "```") checked = line != "```";
    if (!checked || line.starts_with("<!--") || line.starts_with("```")) continue;
    if (line.starts_with("# prints: ")) {
      const std::string name = split(line, ' ').at(2);
      CHECK_MESSAGE(std::abs(number_after(printed, name) - number_after(line, name)) < 0.015,
                    printed);
      ++figures;
      continue;
    }
    command += line + "\n";
    if (!line.ends_with('\\')) printed = run_ok(folder, std::exchange(command, "")).out;
  }
  CHECK(figures > 0);
}

}  // namespace

TEST_CASE("labels come back as they were typed, and name the probability columns") {
  const Folder folder;
  folder.write("net.yaml", small_classifier);
  for (const auto& [labels, header] :
       {std::pair(std::array<std::string, 3>{"pear", "apple", "fig"}, "prediction,apple,fig,pear"),
        std::pair(std::array<std::string, 3>{"-1", "7", "100"}, R"(prediction,"-1","7","100")")}) {
    folder.write("rows.csv", three_groups(labels));
    const auto lines = split(run_ok(folder,
                                    "dbn train net.yaml rows.csv --target y -o m.dbn\n"
                                    "dbn predict m.dbn rows.csv --proba")
                                 .out);
    REQUIRE(lines.size() == 19);
    CHECK(lines[0] == header);
    for (int r = 0; r < 18; ++r) CHECK(split(lines[r + 1], ',')[0] == labels.at(r % 3));
  }
}

TEST_CASE("a mixed table is encoded aloud, its ID is not learned, and a new level is missing") {
  const Folder folder;
  Dice dice(1);
  std::string csv = "id,member,colour,height,weight,y\n";
  for (int r = 0; r < 90; ++r) {
    csv += fmt::format("C{},{},{},{:.2f},{:.1f},{}\n", 100 + r, r % 2 == 0 ? "yes" : "no",
                       std::array{"red", "green", "blue"}.at(r % 3), dice.uniform(1, 2),
                       dice.uniform(50, 90), r % 3 == 0 ? "hot" : "cold");
  }
  folder.write("rows.csv", csv);
  folder.write("net.yaml", small_classifier);
  check_mentions(run_ok(folder, "dbn train net.yaml rows.csv --target y -o m.dbn").err,
                 {"'id'", "'member'", "'colour'", "'height'", "gaussian", "bernoulli", "softmax"});

  folder.write(
      "new.csv",
      "weight,height,colour,member,id\n70,1.5,mauve,no,A\n70,1.5,,no,B\n70,1.5,red,no,C\n");
  const Outcome outcome = run_ok(folder, "dbn predict m.dbn new.csv --proba --keep id");
  check_mentions(outcome.err, {"warning", "'mauve'", "'colour'"});
  const auto lines = split(outcome.out);
  CHECK(lines.at(0) == "id,prediction,cold,hot");
  CHECK(lines.at(1) == "A" + lines.at(2).substr(1));
  CHECK(lines.at(3).starts_with("C,hot,"));
}

TEST_CASE("a new process predicts the same from the model file alone") {
  const Folder folder;
  const Data data = Data::read(folder.write("rows.csv", three_groups({"a", "b", "c"})));
  const Model model = trained(small_classifier, data, {"data.target=y", "finetune.epochs=9"});
  model.save(folder / "m.dbn");
  run_ok(folder, "dbn transform m.dbn rows.csv --layer classifier -o p.npy");
  const Table written = Data::read(folder / "p.npy").table;
  const Tensor expected = model.predict(data).probabilities;
  for (Index i = 0; i < 54; ++i) CHECK(written.number(i / 3, i % 3) == expected.values[i]);
}

TEST_CASE("the accuracy equals a recount of the predictions") {
  const Folder folder;
  std::string csv = "a,b,y\n";
  for (int r = 0; r < 10; ++r) csv += r < 6 ? "1,2,A\n" : "1,2,B\n";
  folder.write("rows.csv", csv);
  folder.write("net.yaml", small_classifier);
  run_ok(folder, "dbn train net.yaml rows.csv --target y -o m.dbn");
  CHECK(number_after(run_ok(folder, "dbn evaluate m.dbn rows.csv --json").out, "accuracy") == 0.6);
  CHECK(std::ranges::count(split(run_ok(folder, "dbn predict m.dbn rows.csv").out), "A") == 10);
  check_mentions(run_ok(folder, "dbn evaluate m.dbn rows.csv").out,
                 {"baseline", "precision", "recall"});
}

TEST_CASE("sparse input is not made dense" * doctest::skip(!memory_is_measurable)) {
  const Folder folder;
  Dice dice(1);
  std::string lines;
  for (int r = 0; r < 20'000; ++r) {
    lines += std::to_string(r % 2);
    for (Index k = 0; k < 5; ++k)
      lines += fmt::format(" {}:1", dice.between(4000 * k + 1, 4000 * k + 4000));
    lines += '\n';
  }
  folder.write("rows.svm", lines);
  folder.write("net.yaml",
               "{layers: [{type: rbm, size: 8}, {type: classifier}], pretrain: {epochs: 1}, "
               "finetune: {epochs: 1}}");
  CHECK(
      run_ok(folder, "dbn train net.yaml rows.svm -o m.dbn\ndbn transform m.dbn rows.svm -o f.npy")
          .peak_mb < 200);
}

TEST_CASE("no layer's activations need fit in memory" * doctest::skip(!memory_is_measurable)) {
  const Folder folder;
  Dice dice(1);
  std::string csv;
  for (int i = 0; i < 200'000 * 8; ++i)
    csv.append(dice.uniform() < 0.5 ? "0" : "1").push_back(i % 8 == 7 ? '\n' : ',');
  folder.write("rows.csv", csv);
  folder.write("net.yaml",
               "{layers: [{type: rbm, size: 2048}, {type: rbm, size: 8}], pretrain: {epochs: 2}}");
  CHECK(
      run_ok(folder, "dbn train net.yaml rows.csv -o m.dbn\ndbn transform m.dbn rows.csv -o f.npy")
          .peak_mb < 500);
}

TEST_CASE("no setting is silently ignored") {
  const Folder folder;
  folder.write("rows.csv", three_groups({"a", "b", "c"}));
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"pretrain:\n  learning_rate: 0.1", {"net.yaml:3", "'learning_rate'", "did you mean 'rate'"}},
      {"pretrain:\n  rate: 0.1\n  rate: 0.2", {"net.yaml:4", "'rate'"}},
      {"pretrain:\n  dropout: 0.1", {"net.yaml:3", "'dropout'", "finetune"}}};
  for (const auto& [section, parts] : cases) {
    folder.write("net.yaml", "layers: [{type: rbm}]\n" + section + "\n");
    const Outcome outcome = run(folder, "dbn train net.yaml rows.csv -o m.dbn");
    CHECK(outcome.status == 2);
    check_mentions(outcome.err, parts);
  }
}

TEST_CASE("the manual's commands run, and print the scores that stand beside them") {
  check_page("README.md");
  check_page("docs/generative.md");
  check_page("docs/deep.md");
}

}  // namespace dbn::test
