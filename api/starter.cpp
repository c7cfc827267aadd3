#include <dbn/starter.hpp>

namespace dbn {
std::string starter_description(const Data&, const std::vector<std::string>&, Observer&) { return ""; }
}
