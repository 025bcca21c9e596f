# CPack runs this on the installed tree of each package, before it packs it.
set(prefix ${CPACK_TEMPORARY_INSTALL_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(doc ${prefix}/${CPACK_CLUSTERSIM_DOCDIR})

file(READ ${doc}/LICENSE licence)
file(WRITE ${doc}/copyright "${licence}\nThe notices of other people's code in this package are in licences/.\n")
foreach(package ${CPACK_CLUSTERSIM_COMPILED_IN})
  configure_file(/usr/share/doc/${package}/copyright ${doc}/licences/${package} COPYONLY)
endforeach()

if(CPACK_GENERATOR STREQUAL TGZ)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_CURRENT_LIST_DIR}/bundle.sh
    ${prefix}/${CPACK_CLUSTERSIM_BINDIR}/clustersim ${prefix}/${CPACK_CLUSTERSIM_LIBDIR} ${doc})
endif()
