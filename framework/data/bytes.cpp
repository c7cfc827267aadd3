#include <dbn/data/bytes.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include <dbn/base/error.hpp>
#include <dbn/base/letters.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/formats.hpp>
#include <dbn/data/limits.hpp>

namespace dbn {
namespace {

/// Memory that grows without being copied or cleared, as realloc() moves whole pages.
class Buffer {
 public:
  Index size() const { return size_; }

  /// Room for `count` more bytes, of which add() then keeps some.
  char* room(Index count) {
    if (size_ + count > capacity_) {
      capacity_ = std::max(2 * capacity_, size_ + count);
      char* old = data_.release();
      auto* grown = static_cast<char*>(std::realloc(old, capacity_));
      data_.reset(grown != nullptr ? grown : old);
      if (grown == nullptr) throw std::bad_alloc();
    }
    return data_.get() + size_;
  }
  void add(Index count) { size_ += count; }

  Bytes release() {
    const std::string_view view(data_.get(), size_);
    return {view, std::move(data_)};
  }

 private:
  std::unique_ptr<char, void (*)(void*)> data_{nullptr, std::free};
  Index size_ = 0;
  Index capacity_ = 0;
};

constexpr Index block_bytes = 4 * limits::mebibyte;

[[noreturn]] void cannot_read(const std::string& source, std::string_view reason) {
  throw InputError(fmt::format("cannot read {}: {}", source, reason));
}

bool holds_array(int descriptor) {
  std::array<char, 8> start{};
  const ssize_t count = pread(descriptor, start.data(), start.size(), 0);
  const std::string_view magic(start.data(), std::max<ssize_t>(count, 0));
  return is_npy(magic) || is_idx(magic);
}

Bytes map_file(int descriptor, std::size_t size, const std::string& source) {
  void* address = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
  if (address == MAP_FAILED) cannot_read(source, std::strerror(errno));
  return {{static_cast<const char*>(address), size},
          std::shared_ptr<void>(address, [size](void* mapped) { munmap(mapped, size); })};
}

/// `file_size` is 0 for a pipe.
Bytes read_stream(gzFile file, Index file_size, const std::string& source) {
  const bool plain_file = file_size > 0 && gzdirect(file) == 1;
  Index most = plain_file ? limits::text_file_bytes : limits::stream_bytes;
  if (file_size > 0 && !plain_file) {
    most = std::clamp(file_size * limits::gzip_ratio, limits::freely_unpacked_bytes, most);
  }
  Buffer buffer;
  int status = Z_OK;
  for (int count = 1; count > 0 && status == Z_OK;) {
    if (std::max(buffer.size(), file_size) > most) {
      cannot_read(source, fmt::format("it holds more than the limit of {} MiB; an unpacked .npy "
                                      "file may have any size",
                                      most / limits::mebibyte));
    }
    count = gzread(file, buffer.room(block_bytes), block_bytes);
    buffer.add(std::max(count, 0));
    gzerror(file, &status);  // at once: newer zlibs forget a cut at the next read
  }
  if (status == Z_ERRNO) cannot_read(source, std::strerror(errno));
  if (status == Z_BUF_ERROR) cannot_read(source, "its gzip data is cut short");
  if (status != Z_OK) cannot_read(source, "its gzip data is damaged");
  return buffer.release();
}

/// Whether every byte is from 1 to 127. Any other has its top bit set, or gains it by losing 1.
bool is_ascii(std::string_view text) {
  std::uint64_t seen = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    seen |= word | (word - 0x0101010101010101);
  }
  for (const unsigned char letter : text) seen |= letter | (letter - 1);
  return (seen & 0x8080808080808080) == 0;
}

Bytes convert(std::string_view text, const std::string& source, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw InputError(
        fmt::format("--encoding {} is unknown; `iconv -l` lists the names", quote(encoding)));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  Buffer buffer;
  char* in = const_cast<char*>(text.data());
  for (std::size_t in_left = text.size(); in_left > 0;) {
    char* out = buffer.room(block_bytes);
    std::size_t out_left = block_bytes;
    const bool stopped = iconv(opened, &in, &in_left, &out, &out_left) == std::size_t(-1);
    buffer.add(block_bytes - static_cast<Index>(out_left));
    if (stopped && errno != E2BIG) {
      throw InputError(fmt::format(
          "{}, line {}: this is not {} text; name the file's encoding, as in --encoding "
          "windows-1252",
          source, std::ranges::count(buffer.release().view, '\n') + 1, encoding));
    }
  }
  return buffer.release();
}

std::string lower_ending(const std::filesystem::path& path) {
  return lower_case(path.extension().string().erase(0, 1));
}

}  // namespace

Bytes read_file(const std::filesystem::path& path) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) cannot_read(path, std::strerror(errno));
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzdopen(descriptor, "rb"), gzclose);
  struct stat status{};
  if (!file || fstat(descriptor, &status) != 0) cannot_read(path, std::strerror(errno));
  const Index size = S_ISREG(status.st_mode) ? status.st_size : 0;
  // A text is copied, so that the user may edit the file while a run goes on.
  return size > 0 && holds_array(descriptor) ? map_file(descriptor, size, path)
                                             : read_stream(file.get(), size, path);
}

Bytes to_utf8(Bytes bytes, const std::string& source, std::string encoding) {
  if (encoding.empty() && is_ascii(bytes.view)) return bytes;
  const bool utf16 = bytes.view.starts_with("\xFF\xFE") || bytes.view.starts_with("\xFE\xFF");
  if (encoding.empty() && utf16) encoding = "UTF-16";
  if (encoding.empty() && bytes.view.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format(
        "{} is not CSV, TSV, LIBSVM, IDX or .npy: it holds zero bytes. Save a workbook as CSV, "
        "unpack an archive, or name a text's encoding, as in --encoding UTF-16LE",
        source));
  }
  bytes = convert(bytes.view, source, encoding.empty() ? "UTF-8" : encoding);
  return bytes.from(bytes.view.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

bool has_gzip_ending(const std::filesystem::path& path) { return lower_ending(path) == "gz"; }

std::string format_ending(const std::filesystem::path& path) {
  return lower_ending(has_gzip_ending(path) ? path.stem() : path);
}

}  // namespace dbn
