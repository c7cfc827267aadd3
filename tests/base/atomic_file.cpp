#include <dbn/base/atomic_file.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/helpers.hpp"

namespace dbn::test {
namespace {

namespace fs = std::filesystem;

void save(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

auto count_files(const Folder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

/// Makes writes fail past a size, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &earlier_);
    const rlimit limit = {bytes, earlier_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &earlier_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  sighandler_t handler_;
  rlimit earlier_ = {};
};

}  // namespace

TEST_CASE("the earlier file stays until the commit") {
  const Folder folder;
  const fs::path path = folder.write("out", "earlier");
  const std::string large(100'000, 'x');
  {
    AtomicFile file(path);
    file.write(large);
    CHECK(read_bytes(path) == "earlier");
  }
  check_writable(path);
  check_writable(folder / "new");
  CHECK(read_bytes(path) == "earlier");
  CHECK(count_files(folder) == 1);

  save(path, large);
  CHECK(read_bytes(path) == large);
  CHECK(count_files(folder) == 1);
}

TEST_CASE("a full disk leaves the earlier file and nothing else") {
  const Folder folder;
  const fs::path path = folder.write("out", "earlier");
  for (const std::size_t size : {200, 100'000}) {  // fails in commit(), and in write()
    std::string message;
    try {
      const FileSizeLimit limit(100);
      save(path, std::string(size, 'x'));
    } catch (const Error& error) {
      message = error.what();
    }
    check_mentions(message, {"cannot write", path, "too large"});
    CHECK(read_bytes(path) == "earlier");
    CHECK(count_files(folder) == 1);
  }
}

TEST_CASE("kill -9 while writing leaves the earlier file") {
  const Folder folder;
  const fs::path path = folder.write("out", "earlier");
  const pid_t child = fork();
  if (child == 0) {
    AtomicFile file(path);
    file.write(std::string(100'000, 'x'));
    std::raise(SIGKILL);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WTERMSIG(status) == SIGKILL);
  CHECK(read_bytes(path) == "earlier");

  const int unnamed = open(folder.path().c_str(), O_TMPFILE | O_WRONLY, 0600);
  CHECK(count_files(folder) == (unnamed >= 0 ? 1 : 2));
  if (unnamed >= 0) close(unnamed);
}

TEST_CASE("a new file follows the umask and a replaced one keeps its permissions") {
  const Folder folder;
  const mode_t earlier_mask = umask(027);
  save(folder / "out", "first");
  umask(earlier_mask);
  CHECK(fs::status(folder / "out").permissions() == fs::perms{0640});

  fs::permissions(folder / "out", fs::perms{0604});
  save(folder / "out", "second");
  CHECK(fs::status(folder / "out").permissions() == fs::perms{0604});
}

TEST_CASE("symbolic links are followed, even to a file that is yet to be") {
  const Folder folder;
  fs::create_directory(folder / "runs");
  fs::create_symlink("runs/latest", folder / "out");
  fs::create_symlink("7", folder / "runs/latest");
  for (const char* text : {"first", "second"}) {
    save(folder / "out", text);
    CHECK(fs::is_symlink(folder / "out"));
    CHECK(read_bytes(folder / "runs/7") == text);
  }
}

TEST_CASE("a name may be as long as the file system allows") {
  const Folder folder;
  const fs::path path = folder / std::string(255, 'n');
  save(path, "text");
  CHECK(read_bytes(path) == "text");
}

TEST_CASE("paths that cannot be written are refused at once") {
  const Folder folder;
  fs::create_symlink("loop", folder / "loop");
  check_refused([&] { check_writable(folder.path()); }, {folder.path(), "it is a folder"});
  check_refused([&] { check_writable(folder / "no/out"); }, {"there is no folder", folder / "no"});
  check_refused([&] { check_writable(folder / "no/"); }, {"there is no folder"});
  check_refused([&] { check_writable(folder.write("file", "") / "out"); }, {"there is no folder"});
  check_refused([&] { check_writable(folder / "loop"); }, {"symbolic links"});
  check_refused([&] { check_writable(folder / std::string(300, 'n')); }, {"too long"});
  check_refused([&] { check_writable(""); }, {"the name is empty"});
}

TEST_CASE("a pipe is written to, not replaced") {
  const Folder folder;
  const fs::path path = folder / "pipe";
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  check_writable(path);  // would wait for a reader if it opened the pipe
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  save(path, "text");
  std::string received(4, ' ');
  CHECK(read(reader, received.data(), received.size()) == 4);
  close(reader);
  CHECK(received == "text");
  CHECK(fs::is_fifo(path));
}

TEST_CASE("a redirected stream is added to, not replaced") {
  const Folder folder;
  const fs::path log = folder.write("log", "earlier ");
  const int stream = open(log.c_str(), O_WRONLY | O_APPEND);
  save("/dev/fd/" + std::to_string(stream), "text");
  close(stream);
  CHECK(read_bytes(log) == "earlier text");
}

}  // namespace dbn::test
