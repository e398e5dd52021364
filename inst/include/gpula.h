/* gpula's C interface, for other R and Python packages. Nothing is linked: gpula_import() gives a
 * table of functions. Include this after Rinternals.h or Python.h. gpula.hpp wraps it for C++.
 *
 * Later releases only add members at the ends of these structs, and values to these enumerations,
 * so a package that was built against this file keeps working. */

#ifndef GPULA_H
#define GPULA_H

#include <stdint.h>

#define GPULA_API_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(performance-enum-size, bugprone-reserved-identifier): this is C, and OpenCL's. */

/* R has INT32 (whose NA is INT32_MIN), the four floating types and R_LOGICAL. Python has all but
 * R_LOGICAL. */
enum {
  GPULA_SAME_TYPE = 0,
  GPULA_BOOL = 1, /* one byte, 0 or 1 */
  GPULA_INT8 = 2,
  GPULA_INT16 = 3,
  GPULA_INT32 = 4,
  GPULA_INT64 = 5,
  GPULA_UINT8 = 6,
  GPULA_UINT16 = 7,
  GPULA_UINT32 = 8,
  GPULA_UINT64 = 9,
  GPULA_FLOAT32 = 10,
  GPULA_FLOAT64 = 11,
  GPULA_COMPLEX64 = 12,
  GPULA_COMPLEX128 = 13,
  GPULA_R_LOGICAL = 14 /* four bytes, 0, 1 or INT32_MIN */
};

/* The two orders mean that the elements are dense, and start at the buffer's start. */
enum { GPULA_ANY_LAYOUT = 0, GPULA_ROW_MAJOR = 1, GPULA_COLUMN_MAJOR = 2 };

enum {
  /* The array's own memory if it has the type and layout asked for, else a copy. Never write to
   * it: other arrays may share it. */
  GPULA_READ = 0,
  /* A new array with the same values, to write to and then to finish. */
  GPULA_COPY = 1,
  /* The array's own memory, to write to. Python only: R's arrays are values. */
  GPULA_IN_PLACE = 2
};

/* An array on loan. All of it is gpula's, and `buffer`, `shape` and `strides` are valid only until
 * the loan ends. */
typedef struct gpula_view {
  struct _cl_mem* buffer;
  struct _cl_context* context;
  struct _cl_device_id* device;
  /* In order. Put all work on the buffer here before the loan ends; there is no need to wait. */
  struct _cl_command_queue* queue;
  /* Element (i, j) is at offset + i * strides[0] + j * strides[1], counted in elements. A stride
   * may be zero or negative. */
  const int64_t* shape;
  const int64_t* strides;
  int64_t offset;
  /* The number of elements. */
  int64_t size;
  int32_t rank;
  int32_t type;
  /* GPULA_ANY_LAYOUT if it has neither order. */
  int32_t layout;
} gpula_view;

/* NOLINTEND(performance-enum-size, bugprone-reserved-identifier) */

typedef void (*gpula_function)(void); /* NOLINT(modernize-redundant-void-arg) */

/* An object is a SEXP or a PyObject*. Call these on R's main thread, or with Python's GIL. Those
 * that return a view or an object return NULL if they fail, and none throws or jumps but
 * raise_error. */
typedef struct gpula_api {
  /* The installed gpula's GPULA_API_VERSION. */
  int32_t version;

  /* Computes the array if it is pending, and lends it. */
  const gpula_view* (*borrow)(void* object, int32_t access, int32_t type, int32_t layout);
  /* Lends a new array of zeros, on the device of `like`, or the current one if that is NULL.
   * GPULA_SAME_TYPE is the type of `like`, and GPULA_ANY_LAYOUT the language's own order. */
  const gpula_view* (*create)(int32_t rank, const int64_t* shape, int32_t type, int32_t layout,
                              const gpula_view* like);
  /* Ends the loan of a new array, even if it fails, and returns the array as an object: an
   * unprotected SEXP, or a new reference. */
  void* (*finish)(const gpula_view* view);
  /* Ends any loan. It takes NULL too. */
  void (*release)(const gpula_view* view);

  /* In R, signals the last failure as a condition and does not return, so end your loans first. In
   * Python a failure has already set an exception, and this does nothing. */
  void (*raise_error)(void);

  /* One of the OpenCL functions that gpula uses, such as "clSetKernelArg", or else NULL. They need
   * no ICD loader. Any thread may call this. */
  gpula_function (*opencl_function)(const char* name);
} gpula_api;

#ifdef __cplusplus
}
#endif

#endif

/* This part has its own guard, because Rcpp::cppFunction includes the file before R's headers. */
#if !defined(GPULA_IMPORT_H) && (defined(R_INTERNALS_H_) || defined(Py_PYTHON_H))
#define GPULA_IMPORT_H

#define GPULA_TOO_OLD "this package needs version %d of gpula's C interface, not %d. Update gpula."

#ifdef R_INTERNALS_H_
#include <R_ext/Rdynload.h>

/* Loads gpula and returns its table, or signals an error. */
static inline const gpula_api* gpula_import(void) {
  const gpula_api* api;
  R_FindNamespace(Rf_protect(Rf_mkString("gpula")));
  Rf_unprotect(1);
  api = ((const gpula_api* (*)(void))(gpula_function)R_GetCCallable("gpula", "gpula_api"))();
  if (api->version < GPULA_API_VERSION) (Rf_error)(GPULA_TOO_OLD, GPULA_API_VERSION, api->version);
  return api;
}
#else
/* Imports gpula and returns its table, or sets an exception and returns NULL. */
static inline const gpula_api* gpula_import(void) {
  const gpula_api* api = (const gpula_api*)PyCapsule_Import("gpula._core.c_api", 0);
  if (!api || api->version >= GPULA_API_VERSION) return api;
  PyErr_Format(PyExc_ImportError, GPULA_TOO_OLD, GPULA_API_VERSION, api->version);
  return NULL; /* NOLINT(modernize-use-nullptr): this is C. */
}
#endif

#endif
