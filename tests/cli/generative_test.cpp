#include "support/models.hpp"
#include "support/process.hpp"

namespace dbn::test {

TEST_CASE(
    "exported weights have their documented names and shapes, and import gives the model back") {
  const Folder folder;
  run_ok(folder, R"(
ln -s "$SOURCE/examples/digits-test.csv" rows.csv
echo '{data: {target: digit}, layers: [{type: rbm, size: 7}], pretrain: {epochs: 2}, finetune: {epochs: 2}}' > one.yaml
dbn train one.yaml rows.csv -o one.dbn
dbn export one.dbn -o one)");
  CHECK(run_ok(folder, "ls one").out == "hidden_bias.npy\nvisible_bias.npy\nweights.npy\n");
  check_mentions(read_bytes(folder / "one/weights.npy"), {"'<f4'", "(64, 7)"});
  check_mentions(read_bytes(folder / "one/visible_bias.npy"), {"(64,)"});
  CHECK(run(folder, "dbn export one.dbn -o one").status == 2);

  run_ok(folder, "dbn import one.yaml one -o bare.dbn --seed 7");
  check_mentions(run_ok(folder, "dbn inspect bare.dbn").out, {"seed: 7"});
  check_mentions(run(folder, "dbn import one.yaml one -o m.dbn --target digit").err,
                 {"need --data"});
  Tensors original = Model::load(folder / "one.dbn").tensors(Stage::pretrained);
  original.erase("rbm1/curve/loss");
  CHECK(Model::load(folder / "bare.dbn").tensors(Stage::pretrained) == original);
  check_mentions(run(folder, "dbn import one.yaml one -o m.dbn --set layers.1.size=8").err,
                 {".npy", "8"});

  run_ok(folder, R"(
ln -s "$SOURCE/tests/formats/rows.csv" mixed.csv
echo '{data: {target: state}, layers: [{type: rbm, size: 5}, {type: rbm, size: 4}, {type: classifier}], finetune: {epochs: 9}}' > deep.yaml
dbn train deep.yaml mixed.csv -o deep.dbn
dbn export deep.dbn
dbn import deep.yaml deep-weights --data mixed.csv -o again.dbn)");
  for (const char* command : {"predict --proba", "score"}) {
    CHECK(run_ok(folder, fmt::format("dbn {} again.dbn mixed.csv", command)).out ==
          run_ok(folder, fmt::format("dbn {} deep.dbn mixed.csv", command)).out);
  }
}

TEST_CASE("samples come as rows or as a sheet, and a seed fixes them") {
  const Folder folder;
  run_ok(
      folder,
      R"(dbn pretrain "$SOURCE/models/digits.yaml" "$SOURCE/examples/digits-test.csv" --target digit --set pretrain.epochs=1 -o m.dbn)");
  const auto rows = [&](const char* options) {
    return run_ok(folder, std::string("dbn sample m.dbn -n 5 --steps 9 ") + options).out;
  };
  CHECK(split(rows("")).size() == 6);
  CHECK(rows("--seed 2") == rows("--seed 2 --threads 1"));
  CHECK(rows("--seed 2") != rows("--seed 3"));
  CHECK(split(split(rows("--given px1=7")).at(3), ',').at(1) == "7");
  rows("-o sheet.png");
  // 3 x 2 images of 56 pixels, with gaps of 2: 176 x 118.
  CHECK(read_bytes(folder / "sheet.png").substr(12, 12) ==
        std::string("IHDR\0\0\0\xB0\0\0\0\x76", 12));
  CHECK(run(folder, "dbn sample m.dbn --class 3").status == 2);
}

TEST_CASE("a given column and its value may hold equals signs") {
  const Folder folder;
  folder.write("t.csv", "income,a=b\n<=50K,red\n>50K,blue\n<=50K,blue\n>50K,red\n");
  folder.write("net.yaml", "{layers: [{type: rbm, size: 2}], pretrain: {epochs: 1}}");
  run_ok(folder, "dbn pretrain net.yaml t.csv --header yes -o m.dbn");
  CHECK(run_ok(folder, "dbn sample m.dbn -n 2 --given 'income=<=50K' --given a=b=red").out ==
        "income,a=b\n<=50K,red\n<=50K,red\n");
}

TEST_CASE("a topic model finds planted topics, lists their words and beats the unigram model") {
  const Folder folder;
  Dice dice(1);
  std::string documents;
  for (Index d = 0; d < 300; ++d) {
    documents += "0";
    for (Index word = dice.between(5, 20); word > 0; --word) {
      documents += fmt::format(" {}:1", 4 * (d % 2) + dice.between(1, 4));
    }
    documents += '\n';
  }
  folder.write("docs.svm", documents);
  folder.write("words.txt", "cat\ncat\ncat\ncat\ndog\ndog\ndog\ndog\n");
  run_ok(
      folder,
      R"(dbn train "$SOURCE/models/topics.yaml" docs.svm -o m.dbn --set layers.2.size=3 --set pretrain.epochs=300)");
  for (const std::string& line :
       split(run_ok(folder, "dbn inspect m.dbn --top 4 --names words.txt").out)) {
    CHECK((line.ends_with("cat cat cat cat") || line.ends_with("dog dog dog dog")));
  }
  const std::string scores = run_ok(folder, "dbn evaluate m.dbn docs.svm --likelihood --json").out;
  CHECK(number_after(scores, "\"perplexity") < 5);
  CHECK(std::abs(number_after(scores.substr(scores.find("baseline")), "perplexity") - 8) < 0.1);
}

TEST_CASE("the commands serve a recommender, and say what it cannot do") {
  const Folder folder;
  std::string csv = "user,item,rating\n";
  for (int u = 0; u < 40; ++u) {
    for (int i = 0; i < 8; ++i) {
      if (u != 0 || i < 6) csv += fmt::format("u{},i{},{}\n", u, i, (u + i) % 2 == 0 ? 5 : 1);
    }
  }
  folder.write("ratings.csv", csv);
  folder.write("pairs.csv", "item,user\ni6,u0\ni7,u0\n");
  run_ok(folder, R"(dbn train "$SOURCE/models/ratings.yaml" ratings.csv -o m.dbn)");
  const auto lines = split(run_ok(folder, "dbn predict m.dbn pairs.csv").out);
  CHECK(std::stod(lines.at(1)) > 4.5);
  CHECK(std::stod(lines.at(2)) < 1.5);
  CHECK(run_ok(folder, "dbn recommend m.dbn pairs.csv -n 1")
            .out.starts_with("user,item,prediction\nu0,i6,"));
  CHECK(number_after(run_ok(folder, "dbn evaluate m.dbn ratings.csv --json").out, "rmse") < 0.3);
  check_mentions(run_ok(folder, "dbn inspect m.dbn").out, {"318 ratings", "40 users"});
  check_mentions(run(folder, "dbn transform m.dbn pairs.csv").err, {"is a recommender"});
}

}  // namespace dbn::test
