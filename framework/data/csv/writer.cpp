#include <fmt/compile.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <optional>

#include <dbn/base/atomic_file.hpp>
#include <dbn/base/error.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/data/bytes.hpp>
#include <dbn/data/csv/spelling.hpp>
#include <dbn/data/writers.hpp>

namespace dbn {
namespace {

constexpr Index cells_a_piece = Index{1} << 15;
constexpr Index pieces_at_once = 32;

/// One gzip member. A file may hold many in a row, so each thread packs its own.
std::string gzip(std::string& text) {
  constexpr int gzip_window = 16 + MAX_WBITS;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END || stream.total_in != text.size()) {
    throw Error("the rows are too long to gzip");
  }
  packed.resize(stream.total_out);
  return packed;
}

class CsvWriter final : public TableWriter {
 public:
  CsvWriter(const std::filesystem::path& path, char delimiter,
            const std::vector<std::string>& names, Index rows)
      : delimiter_(delimiter), gzipped_(has_gzip_ending(path)), shape_{rows, std::ssize(names)} {
    if (!path.empty()) file_.emplace(path);
    for (const std::string& name : names) {
      // Quotes show that a number is a name here.
      append(header_, name, csv::plain_number(name).has_value());
      header_ += delimiter_;
    }
    header_.back() = '\n';
    if (gzipped_) header_ = gzip(header_);
  }

  void write(Blocks blocks) override {
    const Index rows = shape_.add(blocks);
    const Index rows_a_piece = divide_up(cells_a_piece, shape_.columns);
    for (Index first = 0; first < rows; first += rows_a_piece * pieces_at_once) {
      const Index count = std::min(pieces_at_once, divide_up(rows - first, rows_a_piece));
      parallel_jobs(count, [&](Index piece) {
        const Index begin = first + piece * rows_a_piece;
        std::string text = std::move(pieces_[piece]);  // neighbours share a cache line
        text.clear();
        for (Index row = begin; row < std::min(begin + rows_a_piece, rows); ++row) {
          append_row(text, blocks, row);
        }
        pieces_[piece] = gzipped_ ? gzip(text) : std::move(text);
      });
      put_header();
      for (Index piece = 0; piece < count; ++piece) put(pieces_[piece]);
    }
  }

  void finish() override {
    shape_.check_complete();
    put_header();
    if (file_) {
      file_->commit();
    } else if (std::fflush(stdout) != 0) {
      refuse_output();
    }
  }

 private:
  void append(std::string& out, const std::string& text, bool quoted = false) const {
    // In a file of one column, spaces would pass for the delimiter.
    csv::append_cell(out, text, quoted || (shape_.columns == 1 && text.find(' ') != text.npos));
  }

  template <std::floating_point Number>
  void append(std::string& out, Number value) const {
    if (std::isnan(value)) return;
    std::array<char, 32> digits;
    out.append(digits.data(),
               fmt::format_to(digits.data(), FMT_COMPILE("{}"), value) - digits.data());
  }

  void append_row(std::string& out, Blocks blocks, Index row) const {
    const Index start = std::ssize(out);
    for_each_cell(blocks, row, [&](const auto& cell) {
      append(out, cell);
      out += delimiter_;
    });
    out.pop_back();
    // Readers pass over a row of nothing but delimiters.
    if (std::ssize(out) - start < shape_.columns) out += "\"\"";
    out += '\n';
  }

  /// The header waits for the first rows, so that a run that fails before them prints nothing.
  void put_header() {
    put(header_);
    header_.clear();
  }

  void put(std::string_view bytes) {
    if (file_) {
      file_->write(bytes);
    } else if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) {
      refuse_output();
    }
  }

  [[noreturn]] static void refuse_output() {
    throw Error(std::string("cannot write to standard output: ") + std::strerror(errno));
  }

  char delimiter_;
  bool gzipped_;
  ResultShape shape_;
  std::optional<AtomicFile> file_;
  std::string header_;
  std::array<std::string, pieces_at_once> pieces_;
};

}  // namespace

std::unique_ptr<TableWriter> open_csv_writer(const std::filesystem::path& path, char delimiter,
                                             const std::vector<std::string>& names, Index rows) {
  return std::make_unique<CsvWriter>(path, delimiter, names, rows);
}

}  // namespace dbn
