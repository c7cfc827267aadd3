// Trains a classifier from C++, scores it and takes its features:  digits TRAIN.csv TEST.csv
#include <dbn/dbn.hpp>

#include <iostream>

int main(int count, char** words) try {
  if (count != 3) throw dbn::InputError("usage: digits TRAIN.csv TEST.csv");
  const dbn::Description net = dbn::Description::parse(R"(
data: {target: digit}
layers: [{type: rbm, size: 100}, {type: classifier}]
finetune: {epochs: 50}
)");
  const dbn::Model model = dbn::train(net, dbn::Data::read(words[1]));

  const dbn::Data test = dbn::Data::read(words[2]);
  const dbn::Tensor features = model.transform(test);
  std::cout << "accuracy " << dbn::evaluate(model, test).accuracy->value << '\n'
            << "features " << features.rows << " x " << features.columns << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
