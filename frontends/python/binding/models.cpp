#include <dbn/bare_rbm.hpp>
#include <dbn/base/words.hpp>
#include <dbn/columns/coding.hpp>

#include "binding.hpp"

namespace dbn::python {
namespace {

Stage stage_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Stage stage : all_stages) {
    if (names.emplace_back(stage_name(stage)) == name) return stage;
  }
  throw InputError("unknown stage " + quote(name) + "; " + suggest(name, names));
}

Tensor features_of(const Model& model, const Data& data, std::string layer,
                   const std::string& stage) {
  return model.transform(
      data, {std::move(layer), stage.empty() ? std::nullopt : std::optional(stage_named(stage))});
}

// Probabilities, or rows x targets in the targets' own units.
nb::object predictions_of(const Model& model, const Data& data) {
  Predictions predictions = [&] {
    const nb::gil_scoped_release released;
    return model.predict(data);
  }();
  if (predictions.values.empty()) return nb::cast(std::move(predictions.probabilities));
  std::vector<double> values;
  for (Index row = 0; row < data.rows(); ++row) {
    for (const std::vector<double>& target : predictions.values) values.push_back(target[row]);
  }
  return to_array(std::move(values),
                  {static_cast<std::size_t>(data.rows()), predictions.values.size()});
}

std::map<std::string, double> scores_by_name(const Evaluation& evaluation) {
  std::map<std::string, double> scores;
  for (const auto& [name, score] : evaluation.scores()) {
    scores[name] = score.value;
    scores["baseline_" + name] = score.baseline;
  }
  return scores;
}

// As bytes, since a file's name in it need not be UTF-8.
template <class Trained>
nb::bytes page_of(const Trained& trained, const std::optional<Data>& data, std::string title,
                  std::vector<std::string> names, Index seed) {
  const std::string page = [&] {
    const nb::gil_scoped_release released;
    return report(trained, data, {std::move(title), std::move(names), seed});
  }();
  return nb::bytes(page.data(), page.size());
}

const columns::Heading& heading_of(const Model& model) {
  return model.graph().schema().input_coding().heading;
}

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def(nb::init<const Model&, Runtime>())
      .def_static("from_bytes",
                  [](const nb::bytes& bytes, const Runtime& runtime) {
                    return Model::from_bytes({bytes.c_str(), bytes.size()}, runtime);
                  })
      .def("to_bytes",
           [](const Model& self) {
             const std::string bytes = self.to_bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("save", &Model::save, WithoutGil())
      .def("predict", predictions_of)
      .def("transform", features_of, WithoutGil())
      .def(
          "evaluate",
          [](const Model& self, const Data& data) { return scores_by_name(evaluate(self, data)); },
          WithoutGil())
      .def("report", page_of<Model>, nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("summary", [](const Model& self) { return summarise(self); })
      .def("tensors", [](const Model& self,
                         const std::string& stage) { return self.tensors(stage_named(stage)); })
      .def_prop_ro("classes", &Model::classes)
      .def_prop_ro("label_column", &Model::label_column)
      .def_prop_ro("header", [](const Model& self) { return heading_of(self).names; })
      .def_prop_ro("first_index", [](const Model& self) { return heading_of(self).first_number; })
      .def_prop_ro("feature_count",
                   [](const Model& self) { return self.transformed_layer({}).units.width; });
}

void bind_recommender(nb::module_& module) {
  nb::class_<Recommender>(module, "Recommender")
      .def_static(
          "train",
          [](const Description& description, const Data& data, const Runtime& runtime) {
            return Recommender::train(description, data, {.runtime = runtime});
          },
          WithoutGil())
      .def("save", &Recommender::save, WithoutGil())
      .def("predict", &Recommender::predict, WithoutGil())
      .def("recommend", &Recommender::recommend, WithoutGil())
      .def(
          "evaluate",
          [](const Recommender& self, const Data& data) {
            return scores_by_name(self.evaluate(data));
          },
          WithoutGil())
      .def("report", page_of<Recommender>, nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("summary", &Recommender::summary);
}

void bind_bare_rbm(nb::module_& module) {
  nb::class_<BareRbm>(module, "BareRbm")
      .def(nb::init<const Description&, Runtime>())
      .def_prop_ro("is_binary",
                   [](const BareRbm& self) {
                     const Domain& domain = self.domain();
                     return domain.levels == 2 && domain.lowest == 0 && domain.highest == 1;
                   })
      .def_prop_ro("weights_name", &BareRbm::weights_name)
      .def_prop_ro("visible_bias_name", &BareRbm::visible_bias_name)
      .def_prop_ro("hidden_bias_name", &BareRbm::hidden_bias_name)
      .def("fit", &BareRbm::fit, WithoutGil())
      .def("partial_fit", &BareRbm::partial_fit, WithoutGil())
      .def("transform", &BareRbm::transform, WithoutGil())
      .def("gibbs", &BareRbm::gibbs, WithoutGil())
      .def("flip_scores", &BareRbm::flip_scores, WithoutGil())
      .def("model", &BareRbm::model);
}

}  // namespace

void bind_models(nb::module_& module) {
  bind_model(module);
  bind_recommender(module);
  bind_bare_rbm(module);
  module.def("load", load_any, WithoutGil());
  module.def(
      "train",
      [](const Description& description, const Data& data, bool with_head, const Runtime& runtime) {
        return (with_head || description.head() == nullptr ? train : pretrain)(
            description, data, {.runtime = runtime});
      },
      WithoutGil());
}

}  // namespace dbn::python
