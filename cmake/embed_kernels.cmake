# Writes OUTPUT, a C++ file that holds the text of every .cl file in FOLDER.
file(GLOB kernels RELATIVE ${FOLDER} ${FOLDER}/*.cl)
set(entries "")
foreach(kernel IN LISTS kernels)
  file(READ ${FOLDER}/${kernel} source)
  string(APPEND entries "      {\"${kernel}\", R\"kernel(${source})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"runtime/embedded_kernels.hpp\"

std::vector<gpula::EmbeddedKernel> gpula::embedded_kernels() {
  return {
${entries}  };
}
")
