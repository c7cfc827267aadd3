#include <dbn/exchange.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/npy_writer.hpp>
#include <dbn/detail/methods.hpp>
#include <dbn/detail/trainer.hpp>
#include <dbn/graph/net.hpp>
#include <dbn/layers/boltzmann/boltzmann_layer.hpp>
#include <dbn/layers/boltzmann/wiring.hpp>
#include <dbn/layers/density/states.hpp>
#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {
namespace {

using Path = std::filesystem::path;

// One file: some tensors, one after the other.
struct WeightFile {
  struct Piece {
    std::string name;
    Index rows, columns;
  };

  std::vector<Piece> pieces;
  bool is_vector = true;

  std::vector<Index> shape() const {
    Index length = 0;
    for (const Piece& piece : pieces) length += is_vector ? piece.columns : piece.rows;
    return is_vector ? std::vector{length} : std::vector{length, pieces.front().columns};
  }
};

using WeightFiles = std::map<Path, WeightFile>;

void add_unit_files(const Units& units, const std::string& prefix, const std::string& stem,
                    WeightFiles& files) {
  std::vector<std::string> names{"bias"};
  names.insert(names.end(), units.type.table.parameters,
               units.type.table.parameters + units.type.table.parameter_count);
  for (const std::string& name : names)
    files[stem + name + ".npy"].pieces.push_back({prefix + name, 1, units.width});
}

Path folder_of(const Graph& graph, const Vertex& vertex, Stage stage) {
  if (stage != Stage::pretrained) return Path(stage_name(stage)) / vertex.name;
  return graph.hidden().size() == 1 ? "" : vertex.name;
}

// What passes down from a vertex to one parent.
void add_visible_files(const Graph& graph, Index at, Index parent, Stage stage,
                       WeightFiles& files) {
  const Vertex& vertex = graph[at];
  const Path folder = folder_of(graph, vertex, stage);
  const std::string prefix = Rbm::visible_prefix(vertex, graph[parent]);
  if (stage == Stage::dbm && machine_prefix(graph, parent) != prefix) return;
  add_unit_files(graph[parent].units, prefix, folder / "visible_", files);
  if (stage != Stage::up_down || at == graph.hidden().back()) return;
  files[folder / ("generative_" + graph[parent].name + ".npy")] = {
      {{Rbm::generative_name(vertex, graph[parent]), vertex.units.width,
        graph[parent].units.width}},
      false};
}

void add_lateral_files(const Graph& graph, WeightFiles& files) {
  for (const Coupling& coupling : couplings_of(graph)) {
    const Vertex &from = graph[coupling.from], &to = graph[coupling.to];
    if (coupling.name == to.weights_from(from)) continue;
    files["lateral_" + from.name + "+" + to.name + ".npy"] = {
        {{coupling.name, from.units.width, to.units.width}}, false};
  }
}

WeightFiles files_of(const Graph& graph, Stage stage) {
  WeightFiles files;
  for (const Index at : stage == Stage::finetuned ? row_range(0, graph.size()) : graph.hidden()) {
    const Vertex& vertex = graph[at];
    if (vertex.block) continue;
    const Path folder = folder_of(graph, vertex, stage);
    add_unit_files(vertex.units, vertex.prefix(), folder / "hidden_", files);
    WeightFile& weights = files[folder / "weights.npy"];
    weights.is_vector = false;
    for (const Index parent : vertex.parents) {
      weights.pieces.push_back(
          {vertex.weights_from(graph[parent]), graph[parent].units.width, vertex.units.width});
      if (stage != Stage::finetuned) add_visible_files(graph, at, parent, stage, files);
    }
  }
  if (stage == Stage::pretrained && boltzmann_layer_of(graph) != nullptr)
    add_lateral_files(graph, files);
  return files;
}

void read_weight_file(const Path& path, const WeightFile& file, const std::string& prefix,
                      Tensors& tensors) {
  const Table table = Data::read(path).table;
  const std::vector<Index> shape = file.shape();
  const bool fits = file.is_vector ? table.rows() * table.columns() == shape[0] &&
                                         std::min(table.rows(), table.columns()) == 1
                                   : table.rows() == shape[0] && table.columns() == shape[1];
  if (!fits) {
    throw InputError(
        fmt::format("{} is {} x {}, but the description needs {}{}", path.string(), table.rows(),
                    table.columns(), shape[0],
                    file.is_vector ? " values" : fmt::format(" x {}: visible x hidden", shape[1])));
  }
  Index at = 0;
  for (const WeightFile::Piece& piece : file.pieces) {
    for (float& value : (tensors[prefix + piece.name] = Tensor(piece.rows, piece.columns)).values) {
      value = static_cast<float>(table.number(at / table.columns(), at % table.columns()));
      if (!std::isfinite(value))
        throw InputError(table.place(at / table.columns(), at % table.columns()) +
                         " is not finite");
      ++at;
    }
  }
}

bool is_exported(const Graph& graph, const Path& folder, Stage stage) {
  const std::vector<Index> vertices = stage == Stage::finetuned ? graph.outputs() : graph.hidden();
  return !vertices.empty() &&
         std::filesystem::exists(folder / folder_of(graph, graph[vertices.back()], stage));
}

// Only their symmetric part off the diagonal has a meaning, and the sampler relies on that.
void check_lateral(const Graph& graph, const Tensors& tensors) {
  if (boltzmann_layer_of(graph) == nullptr) return;
  for (const Coupling& coupling : couplings_of(graph)) {
    if (coupling.from != coupling.to) continue;
    const Tensor& weights = tensors.at(stage_prefix(Stage::pretrained) + coupling.name);
    bool proper = weights == transposed(weights);
    for (const Variable& variable : variables_of(graph[coupling.to].units)) {
      for (Index i = 0; i < variable.width * variable.width; ++i) {
        proper &=
            weights(variable.first + i / variable.width, variable.first + i % variable.width) == 0;
      }
    }
    if (proper) continue;
    throw InputError(
        fmt::format("the couplings within {} must be symmetric, and 0 on the diagonal and within a "
                    "one-hot group",
                    quote(graph[coupling.to].name)));
  }
}

void warn_of_unread(const Path& folder, const std::set<Path>& read, Observer& observer) {
  std::vector<std::string> unread;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           folder, std::filesystem::directory_options::skip_permission_denied)) {
    const Path path = entry.path().lexically_relative(folder);
    if (path.extension() == ".npy" && !read.contains(path)) unread.push_back(quote(path.string()));
  }
  std::ranges::sort(unread);
  if (!unread.empty()) observer.warn("the description has no use for " + list_of(unread));
}

// A net whose one input is unscaled, and two rows of its width to settle the columns on.
std::pair<Description, Data> without_data(const Description& description, const Path& folder) {
  std::vector<const Layer*> inputs, hidden;
  for (const auto& layer : description.layers()) {
    if (role<InputLayer>(*layer) != nullptr) inputs.push_back(layer.get());
    if (role<HiddenLayer>(*layer) != nullptr) hidden.push_back(layer.get());
  }
  if (inputs.size() != 1 || hidden.empty())
    throw InputError("import needs --data, unless the net is RBMs on one input");
  Tensor rows(
      2,
      Data::read(folder / (hidden.size() == 1 ? "" : hidden.front()->name) / "weights.npy").rows());
  std::ranges::fill(rows.row(1), 1.0F);
  return {description.with({"layers." + inputs.front()->name + ".scale=none", "data={}"}),
          Table(std::move(rows))};
}

}  // namespace

void export_weights(const Model& model, const Path& folder) {
  if (std::filesystem::exists(folder) &&
      !(std::filesystem::is_directory(folder) && std::filesystem::is_empty(folder))) {
    throw InputError(folder.string() + " is there already; name a new or empty folder");
  }
  for (const Stage stage : all_stages) {
    if (!model.has(stage)) continue;
    for (const auto& [path, file] : files_of(model.graph(), stage)) {
      std::vector<float> values;
      for (const WeightFile::Piece& piece : file.pieces) {
        const Tensor& tensor =
            tensor_of_shape(model.tensors(stage), piece.name, piece.rows, piece.columns);
        values.insert(values.end(), tensor.values.begin(), tensor.values.end());
      }
      std::error_code ignored;  // the write reports it
      std::filesystem::create_directories((folder / path).parent_path(), ignored);
      save_npy(values, file.shape(), folder / path);
    }
  }
}

Model import_weights(const Description& description, const Path& folder,
                     const std::optional<Data>& data, const Runtime& runtime) {
  const auto [net, rows] = data ? std::pair(description, *data) : without_data(description, folder);
  const bool with_head = data && net.head() != nullptr &&
                         std::filesystem::exists(folder / stage_name(Stage::finetuned));
  Graph graph =
      detail::fit_graph(detail::with_label_for_up_down(net), {&rows, 1}, with_head, runtime);
  Tensors tensors;
  std::set<Path> read;
  for (const Stage stage : all_stages) {
    if (stage != Stage::pretrained && !is_exported(graph, folder, stage)) continue;
    for (const auto& [path, file] : files_of(graph, stage)) {
      read_weight_file(folder / path, file, stage_prefix(stage), tensors);
      read.insert(path);
    }
  }
  warn_of_unread(folder, read, *runtime.observer);
  check_lateral(graph, tensors);
  return {std::move(graph), std::move(tensors), runtime};
}

}  // namespace dbn
