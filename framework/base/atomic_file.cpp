#include <dbn/base/atomic_file.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <tuple>
#include <utility>

#include <dbn/base/error.hpp>

namespace dbn {
namespace {

namespace fs = std::filesystem;

constexpr mode_t new_file_mode = 0666;  // less the umask

std::string last_error() { return std::generic_category().message(errno); }

std::string cannot_write(const fs::path& path, std::string_view reason) {
  return fmt::format("cannot write '{}': {}", path.string(), reason);
}

/// The regular file, existing or not, that `path` stands for; empty for a device or pipe.
fs::path file_to_replace(const fs::path& path) {
  if (path.empty()) throw InputError(cannot_write(path, "the name is empty"));
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw InputError(cannot_write(path, error.message()));
  if (fs::is_directory(status)) throw InputError(cannot_write(path, "it is a folder"));
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) {
    throw InputError(cannot_write(path, last_error()));
  }
  if (fs::is_other(status)) return {};

  fs::path target = fs::absolute(path);
  while (fs::is_symlink(target, error)) {
    // /dev/stdout leads through /proc to a file that the shell holds open, perhaps to append to.
    if (fs::canonical(target.parent_path()).string().starts_with("/proc/")) return {};
    target = target.parent_path() / fs::read_symlink(target);
  }
  if (!fs::is_directory(target.parent_path(), error)) {
    throw InputError(
        cannot_write(path, fmt::format("there is no folder '{}'", target.parent_path().string())));
  }
  return target;
}

fs::path unused_name_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".dbn-{:08x}{:08x}.tmp", random(), random());
}

/// Makes a rename survive a power cut, on the file systems that can.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)), target_(file_to_replace(path_)) {
  const int descriptor =
      target_.empty() ? open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : open_temporary();
  if (descriptor >= 0) file_ = fdopen(descriptor, "w");
  if (file_ == nullptr) throw InputError(cannot_write(path_, last_error()));
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

int AtomicFile::open_temporary() {
  // A file without a name leaves nothing behind if the process is killed.
  int descriptor =
      open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
  if (descriptor < 0) {
    temporary_ = unused_name_beside(target_);
    descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, new_file_mode);
  }
  struct stat earlier = {};
  if (descriptor >= 0 && stat(target_.c_str(), &earlier) == 0) {
    std::ignore = fchown(descriptor, earlier.st_uid, earlier.st_gid);  // not all users may
    fchmod(descriptor, earlier.st_mode & ACCESSPERMS);
  }
  return descriptor;
}

void AtomicFile::require(bool succeeded) const {
  if (!succeeded) throw Error(cannot_write(path_, last_error()));
}

void AtomicFile::write(std::string_view bytes) {
  if (!bytes.empty()) require(std::fwrite(bytes.data(), bytes.size(), 1, file_) == 1);
}

void AtomicFile::commit() {
  require(std::fflush(file_) == 0 && std::ferror(file_) == 0);
  if (target_.empty()) return;
  require(fsync(fileno(file_)) == 0);
  if (temporary_.empty()) {
    temporary_ = unused_name_beside(target_);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", fileno(file_));
    require(linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) ==
            0);
  }
  require(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
  sync_folder(target_.parent_path());
}

void check_writable(const fs::path& path) {
  // A pipe is not opened: its reader would take the trial for the whole output.
  if (!file_to_replace(path).empty()) const AtomicFile trial(path);
}

}  // namespace dbn
