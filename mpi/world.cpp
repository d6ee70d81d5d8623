#include "mpi/world.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/installation.hpp"

namespace biasgrid {

std::unique_ptr<Parallel> join_world() {
  const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  if (std::ranges::none_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}, is_set))
    return std::make_unique<Serial>();
  // MPI is a module, since merely loading it (with UCX) takes half a second.
  const auto path = program_folder().parent_path() / "lib/libbiasgrid_mpi_world.so";
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* make = module != nullptr ? dlsym(module, "biasgrid_make_mpi_world") : nullptr;
  if (make == nullptr) fail("cannot load MPI: {}", dlerror());
  return std::unique_ptr<Parallel>(reinterpret_cast<Parallel* (*)()>(make)());
}

}  // namespace biasgrid
