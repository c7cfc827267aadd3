#include <dbn/store/archive.hpp>

#include <fmt/format.h>
#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>

#include <dbn/base/atomic_file.hpp>
#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/store/envelope.hpp>

// Boost is given fixed-width numbers and raw arrays alone. Its own header, strings and containers
// differ between releases, and resize to a stored length before they read.
namespace dbn {
namespace {

static_assert(std::numeric_limits<float>::is_iec559);

using Count = std::uint64_t;

constexpr unsigned archive_flags = boost::archive::no_header | boost::archive::no_codecvt;
constexpr Count longest_side = std::numeric_limits<std::int32_t>::max();

class Writer final : private std::streambuf {
 public:
  explicit Writer(ByteSink sink) : sink_(sink) {}

  void put(const std::string& text) {
    archive_ << Count{text.size()};
    archive_.save_binary(text.data(), text.size());
  }

  void put(const Tensor& tensor) {
    archive_ << static_cast<Count>(tensor.rows) << static_cast<Count>(tensor.columns);
    archive_.save_binary(tensor.values.data(), tensor.values.size() * sizeof(float));
  }

  template <class Value>
  void put(const std::map<std::string, Value>& entries) {
    archive_ << Count{entries.size()};
    for (const auto& [name, value] : entries) {
      put(name);
      put(value);
    }
  }

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    sink_(std::string_view(bytes, count));
    return count;
  }

  ByteSink sink_;
  boost::archive::binary_oarchive archive_{*this, archive_flags};
};

class Reader {
 public:
  explicit Reader(EnvelopeReader& content) : content_(content), archive_(content, archive_flags) {}

  void get(std::string& text) { get_array(text, get_count()); }

  void get(Tensor& tensor) {
    const Count rows = get_count();
    const Count columns = get_count();
    if (std::max(rows, columns) > longest_side) content_.damaged("a tensor's shape is too large");
    tensor.rows = static_cast<Index>(rows);
    tensor.columns = static_cast<Index>(columns);
    get_array(tensor.values, rows * columns);
    if (!tensor.is_finite()) content_.damaged("a tensor holds a value that is not finite");
  }

  template <class Value>
  void get(std::map<std::string, Value>& entries) {
    for (Count left = get_count(); left > 0; --left) {
      std::string name;
      get(name);
      if (!entries.empty() && name <= entries.rbegin()->first) {
        content_.damaged("its entries are out of order");
      }
      get(entries[std::move(name)]);
    }
  }

 private:
  Count get_count() {
    Count count = 0;
    archive_ >> count;
    return count;
  }

  void get_array(auto& values, Count count) {
    content_.expect(count, sizeof values[0]);
    values.resize(count);
    archive_.load_binary(values.data(), count * sizeof values[0]);
  }

  EnvelopeReader& content_;
  boost::archive::binary_iarchive archive_;
};

/// Reads bytes in memory without a copy.
struct ViewBuffer final : std::streambuf {
  explicit ViewBuffer(std::string_view bytes) {
    char* first = const_cast<char*>(bytes.data());
    setg(first, first, first + bytes.size());
  }
};

void check_tensors(const Tensors& tensors) {
  for (const auto& [name, tensor] : tensors) {
    if (std::max<Count>(tensor.rows, tensor.columns) > longest_side ||
        tensor.rows * tensor.columns != std::ssize(tensor.values)) {
      throw Error(fmt::format("not saved: {} has the shape {} x {} and {}", quote(name),
                              tensor.rows, tensor.columns,
                              count_of(std::ssize(tensor.values), "value")));
    }
    if (!tensor.is_finite()) {
      throw Error(fmt::format("not saved: {} holds a value that is not finite", quote(name)));
    }
  }
}

void write_archive(const Archive& archive, ByteSink sink) {
  check_tensors(archive.tensors);
  const auto content = [&](ByteSink content_sink) {
    Writer writer(content_sink);
    writer.put(archive.texts);
    writer.put(archive.tensors);
  };
  write_envelope(content, sink);
}

Archive read_archive(std::streambuf& file, Count size, const std::string& source) {
  EnvelopeReader content(file, size, source);
  Reader reader(content);
  Archive archive;
  reader.get(archive.texts);
  reader.get(archive.tensors);
  content.finish();
  return archive;
}

}  // namespace

void save_archive(const Archive& archive, const std::filesystem::path& path) {
  AtomicFile file(path);
  write_archive(archive, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

Archive load_archive(const std::filesystem::path& path) {
  const auto unreadable = [&](std::string_view reason) {
    return InputError(fmt::format("{}: cannot be read: {}", path.string(), reason));
  };
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw unreadable(error ? error.message() : "a model must be a regular file");
  }
  // The size is that of the open file, as the name may pass to a newer checkpoint at any time.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  if (!file.seekg(0)) throw unreadable(std::generic_category().message(errno));
  return read_archive(*file.rdbuf(), size, path);
}

std::string archive_to_bytes(const Archive& archive) {
  std::string file;
  write_archive(archive, [&](std::string_view bytes) { file += bytes; });
  return file;
}

Archive archive_from_bytes(std::string_view bytes, const std::string& source) {
  ViewBuffer buffer(bytes);
  return read_archive(buffer, bytes.size(), source);
}

}  // namespace dbn
