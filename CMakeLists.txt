cmake_minimum_required(VERSION 3.21)
project(opgain LANGUAGES CXX)

option(OPGAIN_SANITIZE "Build the simulator with ASan and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
    COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS simulator/*.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS simulator/*.hpp include/opgain/*.h)

nanobind_add_module(_simulator NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(_simulator PRIVATE include simulator)
target_link_libraries(_simulator PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(_simulator PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Wno-restrict)

# Stored results are keyed by the simulator's source, so that any build of it finds them.
set(hashes "")
foreach(file IN LISTS sources headers)
    file(SHA256 "${file}" hash)
    string(APPEND hashes "${hash}")
endforeach()
string(SHA256 source_hash "${hashes}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources} ${headers})
set_source_files_properties(
    simulator/source_hash.cpp PROPERTIES COMPILE_DEFINITIONS "OPGAIN_SOURCE_HASH=\"${source_hash}\"")

if(OPGAIN_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(_simulator PRIVATE ${sanitizers} -O1 -g1 -D_GLIBCXX_ASSERTIONS)
    target_link_options(_simulator PRIVATE ${sanitizers})
    # Reading these anew for each file is slow. The other builds still find a missing include.
    target_precompile_headers(_simulator PRIVATE
        <algorithm> <array> <bit> <deque> <functional> <map> <memory> <optional> <span>
        <stdexcept> <string> <unordered_map> <vector>)
endif()

install(TARGETS _simulator LIBRARY DESTINATION opgain)
