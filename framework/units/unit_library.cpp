#include <dbn/units/unit_library.hpp>

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>
#include <utility>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {
namespace {

namespace fs = std::filesystem;

/// Names come from model files, so one must never lead out of a plugin folder.
bool is_unit_name(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string_view::npos;
}

bool is_file(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

/// Where the plugins that came with this code lie.
fs::path find_own_folder() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_own_folder), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  // The program itself has no name here. dladdr() gives argv[0], which may be any relative path.
  const bool in_program = object == nullptr || *object->l_name == '\0';
  std::error_code missing;
  const fs::path file = fs::canonical(in_program ? "/proc/self/exe" : object->l_name, missing);
  if (missing) return {};
  return (in_program ? file.parent_path().parent_path() / "lib" : file.parent_path()) /
         "dbn/plugins";
}

// Settled as the library loads, before the program can leave the directory that it started in.
const fs::path own_folder = find_own_folder();

/// The file stays loaded, so the dynamic linker answers a second call from memory.
UnitType open_plugin(const fs::path& file, const Node& units) {
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, "dbn_unit_plugin");
  if (entry == nullptr) units.where.fail(fmt::format("cannot load the plugin {}", dlerror()));
  return UnitType::from_table(reinterpret_cast<decltype(&dbn_unit_plugin)>(entry)(), units, file);
}

}  // namespace

UnitLibrary::UnitLibrary(std::vector<fs::path> folders) : folders_(std::move(folders)) {
  if (const auto file = std::ranges::find_if(folders_, is_file); file != folders_.end()) {
    throw InputError(
        fmt::format("the plugin path {} is a file; name the folder that holds it", file->string()));
  }
  const char* variable = std::getenv("DBN_PLUGIN_PATH");
  std::istringstream entries(variable == nullptr ? "" : variable);
  for (std::string entry; std::getline(entries, entry, ':');) folders_.emplace_back(entry);
  folders_.push_back(own_folder);
  std::erase(folders_, fs::path());
  for (fs::path& folder : folders_) folder = fs::absolute(folder);
}

UnitType UnitLibrary::load(const Node& units) const {
  const Node* name = units.kind == Node::Kind::map ? units.find("type") : &units;
  if (name == nullptr || name->kind != Node::Kind::scalar) {
    units.where.fail("units: expected a name, or {type: NAME, OPTION: VALUE}");
  }
  for (const fs::path& folder : folders_) {
    const fs::path file = folder / (name->text + ".so");
    if (!is_unit_name(name->text) || !is_file(file)) continue;
    UnitType type = open_plugin(file, units);
    if (type.name() != name->text) {
      name->where.fail(fmt::format("the plugin {} holds the unit {}; expected the name of its file",
                                   file.string(), quote(type.name())));
    }
    return type;
  }
  const std::vector<std::string> known = names();
  const std::vector<std::string> searched(folders_.begin(), folders_.end());
  name->where.fail(fmt::format(
      "unknown unit {}; {} (plugins are NAME.so in {}; add a folder with --plugin-path or "
      "DBN_PLUGIN_PATH)",
      quote(name->text), known.empty() ? "no plugin was found" : suggest(name->text, known),
      list_of(searched)));
}

std::vector<std::string> UnitLibrary::names() const {
  std::set<std::string> found;
  for (const fs::path& folder : folders_) {
    std::error_code unreadable;
    for (const fs::path& file : fs::directory_iterator(folder, unreadable)) {
      const std::string name = file.stem();
      if (file.extension() == ".so" && is_unit_name(name) && is_file(file)) found.insert(name);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace dbn
