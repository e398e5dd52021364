# Makes what a source archive carries: cmake -DFOLDER=third_party -P cmake/gather_headers.cmake
# FOLDER gets licences/, and headers.tar.gz with headers/CL, headers/viennacl and vkfft. They are
# packed because R's tarballs should hold no path over 100 bytes, and many of these are longer.
# Each comes from Debian's package under PREFIX, or pip for VkFFT, or else its makers' repository.
cmake_minimum_required(VERSION 3.18)
if(NOT PREFIX)
  set(PREFIX /usr)
endif()
get_filename_component(FOLDER "${FOLDER}" ABSOLUTE)
set(work ${FOLDER}/gathering)
set(licences ${FOLDER}/licences)
file(REMOVE_RECURSE ${work} ${licences} ${FOLDER}/headers.tar.gz)

# Copies `part` of one commit into `destination`, and the licence too. Says so if it cannot.
function(download name repository commit part destination)
  message(STATUS "Downloading ${name}'s headers from ${repository}")
  set(clone ${work}/clones/${name})
  file(MAKE_DIRECTORY ${clone})
  set(ENV{GIT_TERMINAL_PROMPT} 0)
  foreach(step "init;--quiet" "fetch;--quiet;--depth=1;${repository};${commit}"
               "archive;--output=part.tar;${commit};${part};LICENSE")
    # A hook's GIT_DIR would otherwise send these to the user's own repository.
    execute_process(COMMAND git --git-dir=.git ${step} WORKING_DIRECTORY ${clone} TIMEOUT 300
                    RESULT_VARIABLE failed)
    if(failed)
      message(STATUS "git could not download ${name}'s headers (${failed})")
      return()
    endif()
  endforeach()
  file(ARCHIVE_EXTRACT INPUT ${clone}/part.tar DESTINATION ${clone})
  file(COPY ${clone}/${part}/ DESTINATION ${work}/${destination})
  file(COPY ${clone}/LICENSE DESTINATION ${licences}/${name})
endfunction()

function(gather name part package repository commit)
  set(notice ${PREFIX}/share/doc/${package}/copyright)
  if(EXISTS ${notice} AND EXISTS ${PREFIX}/include/${part})
    # OpenCL's C++ headers belong to another package.
    file(COPY ${PREFIX}/include/${part} DESTINATION ${work}/headers REGEX "/CL/.*hpp$" EXCLUDE)
    file(COPY ${notice} ${ARGN} DESTINATION ${licences}/${name})
  else()
    download(${name} ${repository} ${commit} ${part} headers/${part})
  endif()
  if(NOT EXISTS ${work}/headers/${part})
    file(REMOVE_RECURSE ${work} ${licences})
    message(FATAL_ERROR "${name}'s headers need git and the network, or Debian's ${package}.")
  endif()
endfunction()

# Version 2023.02.06. Debian's notice only refers to the text of its licence.
gather(OpenCL CL opencl-c-headers https://github.com/KhronosGroup/OpenCL-Headers
       4c82e9cfaaad18c340f48af3cf5d09ff33e8c1b7 ${PREFIX}/share/common-licenses/Apache-2.0)
# Version 1.7.1.
gather(ViennaCL viennacl libviennacl-dev https://github.com/viennacl/viennacl-dev
       77e9049d5622d46b6801a725917a931eda096f76)

set(vkfft "$ENV{GPULA_VKFFT}")
if(vkfft STREQUAL "")
  execute_process(COMMAND ${CMAKE_COMMAND} -DFOLDER=${work}/vkfft -DPYTHON=${PYTHON}
                          -P ${CMAKE_CURRENT_LIST_DIR}/vkfft.cmake)
  if(NOT EXISTS ${work}/vkfft/vkFFT.h)
    # Version 1.3.4, for machines with no Python.
    download(VkFFT https://github.com/DTolm/VkFFT 066a17c17068c0f11c9298d848c2976c71fad1c1 vkFFT vkfft)
  endif()
elseif(EXISTS "${vkfft}/vkFFT.h")
  file(COPY ${vkfft}/ DESTINATION ${work}/vkfft)
endif()
file(GLOB notice ${work}/vkfft/LICENSE)
if(notice)
  file(COPY ${notice} DESTINATION ${licences}/VkFFT)
endif()

file(MAKE_DIRECTORY ${work}/vkfft)
execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf headers.tar.gz headers vkfft WORKING_DIRECTORY ${work})
file(RENAME ${work}/headers.tar.gz ${FOLDER}/headers.tar.gz)
file(REMOVE_RECURSE ${work})
