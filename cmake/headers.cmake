# Finds the headers of OpenCL, ViennaCL and VkFFT: those that a source archive carries, else the
# system's, else downloads. Sets OPENCL_INCLUDE_DIR, VIENNACL_INCLUDE_DIR and vkfft_options, and
# leaves in the build folder licences/ and, unless the system's are used, headers/.
set(third_party ${PROJECT_SOURCE_DIR}/third_party)
if(NOT EXISTS ${third_party}/headers.tar.gz)
  set(third_party ${PROJECT_BINARY_DIR}/third_party)
  find_path(OPENCL_INCLUDE_DIR CL/cl.h)
  find_path(VIENNACL_INCLUDE_DIR viennacl/forwards.h)
  if(GPULA_DOWNLOAD_HEADERS AND NOT (OPENCL_INCLUDE_DIR AND VIENNACL_INCLUDE_DIR)
     AND NOT EXISTS ${third_party}/headers.tar.gz)
    execute_process(COMMAND ${CMAKE_COMMAND} -DFOLDER=${third_party} -DPYTHON=${Python_EXECUTABLE}
                            -P ${CMAKE_CURRENT_LIST_DIR}/gather_headers.cmake)
  endif()
endif()

set(vkfft "$ENV{GPULA_VKFFT}")
if(vkfft STREQUAL "")
  set(vkfft ${PROJECT_BINARY_DIR}/vkfft)
endif()
if(EXISTS ${third_party}/headers.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${third_party}/headers.tar.gz DESTINATION ${PROJECT_BINARY_DIR})
  file(COPY ${third_party}/licences DESTINATION ${PROJECT_BINARY_DIR})
  foreach(folder OPENCL_INCLUDE_DIR VIENNACL_INCLUDE_DIR)
    if(NOT ${folder})
      set(${folder} $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/headers>)
    endif()
  endforeach()
elseif(NOT OPENCL_INCLUDE_DIR)
  message(FATAL_ERROR "gpula needs the OpenCL headers. On Debian or Ubuntu: "
                      "sudo apt-get install opencl-c-headers. Elsewhere, set CMAKE_INCLUDE_PATH "
                      "to the folder that holds CL/.")
elseif(NOT VIENNACL_INCLUDE_DIR)
  message(FATAL_ERROR "gpula needs ViennaCL's headers. On Debian or Ubuntu: "
                      "sudo apt-get install libviennacl-dev. Elsewhere, set CMAKE_INCLUDE_PATH "
                      "to the folder that holds viennacl/.")
elseif(GPULA_DOWNLOAD_HEADERS AND "$ENV{GPULA_VKFFT}" STREQUAL "")
  execute_process(COMMAND ${CMAKE_COMMAND} -DFOLDER=${vkfft} -DPYTHON=${Python_EXECUTABLE}
                          -P ${CMAKE_CURRENT_LIST_DIR}/vkfft.cmake)
endif()

# VkFFT only writes kernels, and optimising it would take minutes.
set(vkfft_options -O0 -w)
if(EXISTS "${vkfft}/vkFFT.h")
  list(APPEND vkfft_options -I${vkfft})
  # Its notice goes wherever the binary does.
  file(GLOB notice ${vkfft}/LICENSE)
  file(COPY ${notice} DESTINATION ${PROJECT_BINARY_DIR}/licences/VkFFT)
else()
  message(STATUS "No VkFFT, so Fourier transforms on GPUs will use slower kernels. To add it, set "
                 "GPULA_VKFFT to the folder that holds vkFFT.h of version 1.3.4.")
endif()
