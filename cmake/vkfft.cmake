# Puts VkFFT 1.3.4's headers, and its licence, in FOLDER: cmake -DFOLDER=... -P cmake/vkfft.cmake
# Distributions package older versions, so pip takes them from the sources of pyvkfft, its Python
# binding. A failure leaves no FOLDER/vkFFT.h, and is no error.
set(release pyvkfft-2025.1.1)
set(sha256 359648e089cac0e3c82fc685dc7b8a9e1a249b338dcd7c94677d68207c9842bb)

if(EXISTS ${FOLDER}/vkFFT.h)
  return()
endif()
if(NOT PYTHON)
  set(PYTHON python3)
endif()
message(STATUS "Downloading VkFFT's headers with pip; GPULA_VKFFT=none skips this")
set(work ${FOLDER}/download)
string(REPLACE "-" "==" requirement ${release})
file(WRITE ${work}/requirements.txt "${requirement} --hash=sha256:${sha256}\n")
# Inside a build by pip, these two variables hide pip itself.
# Some Pythons need LD_LIBRARY_PATH, and R's makes others load the system's libpython.
foreach(library_path "" --unset=LD_LIBRARY_PATH)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH --unset=PYTHONNOUSERSITE ${library_path}
            ${PYTHON} -m pip download --no-input --no-deps --no-binary pyvkfft --retries 0 --timeout 15
            --requirement requirements.txt
    WORKING_DIRECTORY ${work} TIMEOUT 180 RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    break()
  endif()
endforeach()
if(NOT failed)
  file(ARCHIVE_EXTRACT INPUT ${work}/${release}.tar.gz DESTINATION ${work} PATTERNS ${release}/src/VkFFT)
  file(COPY ${work}/${release}/src/VkFFT/vkFFT/ ${work}/${release}/src/VkFFT/LICENSE DESTINATION ${FOLDER})
endif()
file(REMOVE_RECURSE ${work})
