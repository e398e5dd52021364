# Writes OUTPUT, a C++ file that holds the text of every .cl file under FOLDER.
file(GLOB_RECURSE kernels RELATIVE ${FOLDER} ${FOLDER}/*.cl)
set(entries "")
foreach(kernel IN LISTS kernels)
  file(READ ${FOLDER}/${kernel} source)
  string(APPEND entries "      {\"${kernel}\", R\"kernel(${source})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"device/embedded_kernels.hpp\"

std::vector<gpula::EmbeddedKernel> gpula::embedded_kernels() {
  return {
${entries}  };
}
")
