# Builds an OpenCL C kernel to SPIR-V with any Clang and throughline:
#   cmake -S examples/cmake -B build -DCLANG="$(command -v clang-19)" && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(kernels NONE)

find_program(CLANG clang REQUIRED)
find_program(THROUGHLINE throughline REQUIRED)

function(add_kernel name source)
  add_custom_command(
    OUTPUT ${name}.spv
    BYPRODUCTS ${name}.bc
    COMMAND ${CLANG} --target=spir64 -cl-std=CL1.2 -O2 -g -c -emit-llvm ${source} -o ${name}.bc -MD -MF ${name}.d -MT ${name}.spv
    COMMAND ${THROUGHLINE} compile ${name}.bc -o ${name}.spv
    DEPENDS ${source}
    DEPFILE ${name}.d
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${name}.spv)
endfunction()

add_kernel(tonemap ${CMAKE_CURRENT_SOURCE_DIR}/../tonemap.cl)
