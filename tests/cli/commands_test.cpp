#include "support/process.hpp"
#include "support/tensors.hpp"

namespace dbn::test {
namespace {

// rows.csv has an ID, two inputs, a class and two numbers to predict; m.dbn classifies it.
class Workspace : public Folder {
 public:
  Workspace() {
    std::string csv = "id,a,b,kind,u,v\n";
    for (int r = 0; r < 40; ++r) {
      const double a = r * 7 % 40 / 4.0, b = r * 11 % 13;
      csv += fmt::format("=R{},{},{},{},{},{}\n", r, a, b, a < 5 ? "@low" : "high", 1000 * a,
                         -b / 1000);
    }
    write("rows.csv", csv);
    write("net.yaml",
          "{data: {ignore: [u, v]}, layers: [{type: rbm, size: 16}, {type: classifier}],"
          " pretrain: {epochs: 20}, finetune: {epochs: 300}}");
    run_ok(*this, "dbn train net.yaml rows.csv --target kind -o m.dbn");
  }

  std::string out(const std::string& command) const { return run_ok(*this, command).out; }
};

}  // namespace

TEST_CASE_FIXTURE(Workspace, "pretrain and then finetune give the file that train gives") {
  out("dbn pretrain net.yaml rows.csv --target kind -o two.dbn");
  check_mentions(out("dbn evaluate two.dbn rows.csv --json"),
                 {"\"reconstruction_error\"", "\"rows\":40"});
  out("dbn finetune two.dbn rows.csv -o two.dbn");
  CHECK(out("dbn predict two.dbn rows.csv --proba") == out("dbn predict m.dbn rows.csv --proba"));
  check_mentions(out("dbn inspect two.dbn"),
                 {"rbm1", "20 epochs", "300 epochs", "'@low'", "momentum"});
}

TEST_CASE_FIXTURE(Workspace, "results are the same with the target true, shuffled or absent") {
  out("cut -d, -f1-3 rows.csv > absent.csv\nsed 's/@low/high/' rows.csv > wrong.csv");
  for (const char* command : {"predict --proba", "transform", "reconstruct"}) {
    const std::string expected = out(fmt::format("dbn {} m.dbn rows.csv", command));
    CHECK(out(fmt::format("dbn {} m.dbn absent.csv", command)) == expected);
    CHECK(out(fmt::format("dbn {} m.dbn wrong.csv", command)) == expected);
  }
}

TEST_CASE_FIXTURE(Workspace, "users' text stays text in a spreadsheet, and reads back as it was") {
  const auto lines = split(out("dbn predict m.dbn rows.csv --keep id,a,b --proba | tee p.csv"));
  CHECK(lines.at(0) == "id,a,b,prediction,'@low,high");
  CHECK(lines.at(1).starts_with("'=R0,0,0,'@low,"));
  CHECK(number_after(out("dbn evaluate m.dbn p.csv --target prediction --json"), "accuracy") == 1);
}

TEST_CASE_FIXTURE(Workspace, "several targets are predicted, each in its own units") {
  out("dbn train net.yaml rows.csv --target u,v --set layers.2.type=regressor --set "
      "data.ignore=kind -o r.dbn");
  const auto lines = split(out("dbn predict r.dbn rows.csv"));
  CHECK(lines.at(0) == "prediction_u,prediction_v");
  const auto cells = split(lines.at(4), ',');
  CHECK(std::abs(std::stod(cells.at(0)) - 5250) < 600);
  CHECK(std::abs(std::stod(cells.at(1)) + 0.007) < 0.001);
}

TEST_CASE_FIXTURE(Workspace, "init writes a description that trains, for each kind of target") {
  out("dbn init rows.csv --target kind -o c.yaml\ndbn init rows.csv --target u -o r.yaml\ndbn init "
      "rows.csv -o n.yaml");
  const char* const score =
      "dbn train {0}.yaml rows.csv -o {0}.dbn --set finetune.epochs=100\ndbn evaluate {0}.dbn "
      "rows.csv --json";
  CHECK(number_after(out(fmt::format(fmt::runtime(score), "c")), "accuracy") > 0.9);
  CHECK(number_after(out(fmt::format(fmt::runtime(score), "r")), "r2") > 0.9);
  check_mentions(out(fmt::format(fmt::runtime(score), "n")), {"reconstruction_error"});
}

TEST_CASE_FIXTURE(Workspace, "init lets images that mostly lack a label serve fine-tuning") {
  Dice dice(1);
  std::string images = "kind";
  for (Index c = 0; c < 300; ++c) images += fmt::format(",px{}", c);
  for (Index r = 0; r < 60; ++r) {
    images += r < 20 ? (r % 2 == 0 ? "\ndark" : "\nlight") : "\n";
    for (Index c = 0; c < 300; ++c)
      images += fmt::format(",{}", dice.between(0, 1) * (r % 2 * 100 + dice.between(0, 155)));
  }
  write("images.csv", images);
  check_mentions(out("dbn init images.csv --target kind"), {"adversarial", "consistency"});
  const std::string scores =
      out("dbn init images.csv --target kind -o i.yaml\n"
          "dbn train i.yaml images.csv -o i.dbn --set pretrain.epochs=5 --set finetune.epochs=40\n"
          "dbn evaluate i.dbn images.csv --json");
  CHECK(number_after(scores, "accuracy") == 1);
}

TEST_CASE_FIXTURE(Workspace, "folds are printed beside the net without pretraining, and stored") {
  const std::string table = out("dbn train net.yaml rows.csv --target kind --folds 2 -o f.dbn");
  CHECK(number_after(table, "with pretraining") > 0.7);
  CHECK(number_after(table, "baseline") == 0.5);
  check_mentions(table, {"without pretraining"});
  check_mentions(out("dbn inspect f.dbn"), {table});
}

TEST_CASE_FIXTURE(Workspace, "progress goes to standard error in plain lines, unless it is quiet") {
  const Outcome loud = run_ok(*this, "dbn train net.yaml rows.csv --target kind -o m.dbn");
  CHECK(loud.out == "");
  CHECK(loud.err.find_first_of("\r\x1b") == std::string::npos);
  check_mentions(loud.err, {"pretrain rbm1  epoch 20/20", "finetune  epoch 300/300", "rows/s"});
  CHECK(run_ok(*this, "dbn train net.yaml rows.csv --target kind -o m.dbn --quiet").err == "");
}

TEST_CASE_FIXTURE(Workspace, "a wrong call gets status 2 and its cause, and overwrites nothing") {
  write("ragged.csv", "a,b\n1,2\n3\n");
  write("ab.csv", "a,b\n1,2\n");
  write("old.csv", "earlier");
  out("head -c 500 m.dbn > cut.dbn");
  const std::string before = out("cksum *");
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"", {"a command is needed"}},
      {"trian", {"did you mean 'train'"}},
      {"train net.yaml rows.csv --target kind", {"-o"}},
      {"train net.yaml rows.csv -o m.dbn", {"target"}},
      {"train net.yaml rows.csv --target knid -o m.dbn", {"did you mean 'kind'"}},
      {"train net.yaml rows.csv --target kind -o no/folder.dbn", {"no/folder.dbn"}},
      {"train net.yaml rows.csv --target kind -o rows.csv", {"replace the input"}},
      {"train net.yaml rows.csv --target kind -o m.dbn --set pretrain.epoch=1", {"'epochs'"}},
      {"train net.yaml rows.csv --target kind -o m.dbn --threads many", {"--threads", "'many'"}},
      {"train net.yaml rows.csv --target kind -o m.dbn --folds 2 --group di", {"'di'"}},
      {"train net.yaml gone.csv --target kind -o m.dbn", {"gone.csv"}},
      {"predict m.dbn ragged.csv -o old.csv", {"ragged.csv", "line 3"}},
      {"predict m.dbn gone.csv -o old.xlsx", {"old.xlsx", ".tsv"}},
      {"train rows.csv --target kind -o m.dbn", {"description comes first", "dbn init"}},
      {"train net.yaml rows.csv --target kind -o -", {"standard output"}},
      {"predict cut.dbn rows.csv -o old.csv", {"cut.dbn"}},
      {"train net.yaml rows.csv --target kind -o old.csv", {"another kind"}},
      {"evaluate m.dbn rows.csv -o cut.dbn", {"another kind"}},
      {"train net.yaml rows.csv --target kind -o m.dbn --folds 2 --group id --unlabelled ab.csv",
       {"ab.csv", "'id'"}},
      {"predict rows.csv m.dbn", {"rows.csv"}},
      {"transform m.dbn rows.csv --layer rbm2 -o old.csv", {"did you mean 'rbm1'"}},
      {"transform m.dbn rows.csv --stage first", {"'pretrained'"}},
      {"plugins gausian", {"did you mean 'gaussian'"}}};
  for (const auto& [words, parts] : cases) {
    INFO(words);
    const Outcome outcome = run(*this, "dbn " + words);
    CHECK(outcome.status == 2);
    CHECK(outcome.err.find("rows/s") == std::string::npos);
    check_mentions(outcome.err, parts);
  }
  CHECK(out("cksum *") == before);
}

TEST_CASE("plugins lists and checks the units, and names a broken one") {
  const Folder folder;
  check_mentions(run_ok(folder, "dbn plugins").out,
                 {"bernoulli", "replicated-softmax", "min_variance"});
  check_mentions(run_ok(folder, "dbn plugins --check gaussian relu").out,
                 {"gaussian", "relu", "ok"});
  folder.write("broken.so", "no library");
  CHECK(run(folder, "dbn plugins").status == 0);
  const Outcome outcome = run(folder, "dbn plugins --plugin-path .");
  CHECK(outcome.status == 1);
  check_mentions(outcome.out, {"broken", "FAILED"});
}

}  // namespace dbn::test
