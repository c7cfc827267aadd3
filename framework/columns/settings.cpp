#include <dbn/columns/settings.hpp>

namespace dbn {

void DataSettings::declare(Options& options) {
  options.add("target", target, "The columns to predict. They are never inputs.");
  options.add("ignore", ignore, "Columns to leave out.");
  options.add("id", id, "Columns that name rows. They are never learned from.");
  options.add("numeric", numeric, "Columns to read as numbers, whatever they look like.");
  options.add("categorical", categorical, "Columns to read as categories, such as numeric codes.");
}

}  // namespace dbn
