/*
 * spredict: runtime and failure predictions for Slurm jobs. Generated from the Rust source; do not edit.
 *
 * Conventions
 * - A function that can fail returns a spredict_status, and spredict_last_error() then gives the text.
 *   Outputs are written only on success. A null pointer or an internal error gives a status, never a crash.
 * - Zero each struct, inputs and outputs alike, and set its `size` to its sizeof. Later versions add fields only at
 *   the end, with zero as their default, so that a program keeps working without being rebuilt.
 * - Texts are terminated strings in any encoding, of at most 65,536 bytes. Null is the empty text.
 *   They are read only during the call.
 * - Any number of threads may use one handle at once, except to close it. A 1 MiB stack is enough.
 */

#ifndef SPREDICT_H
#define SPREDICT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * Changes only when a caller built against an older header would break.
 */
#define SPREDICT_ABI_VERSION 1

typedef enum spredict_status {
  SPREDICT_STATUS_OK = 0,
  SPREDICT_STATUS_NULL_POINTER = 1,
  /**
   * A text is too long, a struct's `size` too small, or a value out of range.
   */
  SPREDICT_STATUS_INVALID_ARGUMENT = 2,
  /**
   * A file could not be opened or read.
   */
  SPREDICT_STATUS_UNREADABLE = 3,
  /**
   * A file is truncated, corrupt, too new, or no model at all.
   */
  SPREDICT_STATUS_BAD_MODEL = 4,
  /**
   * A bug in the library was caught. The handle stays usable.
   */
  SPREDICT_STATUS_PANIC = 5,
} spredict_status;

typedef enum spredict_event_kind {
  SPREDICT_EVENT_KIND_SUBMITTED = 1,
  SPREDICT_EVENT_KIND_STARTED = 2,
  SPREDICT_EVENT_KIND_ENDED = 3,
} spredict_event_kind;

typedef enum spredict_outcome {
  SPREDICT_OUTCOME_COMPLETED = 1,
  SPREDICT_OUTCOME_FAILED = 2,
  SPREDICT_OUTCOME_OUT_OF_MEMORY = 3,
  SPREDICT_OUTCOME_TIMEOUT = 4,
  SPREDICT_OUTCOME_CANCELLED = 5,
  /**
   * Node failure, preemption or requeue.
   */
  SPREDICT_OUTCOME_INTERRUPTED = 6,
  /**
   * Left the queue without running.
   */
  SPREDICT_OUTCOME_NEVER_STARTED = 7,
} spredict_outcome;

/**
 * A loaded model and its memory of recent jobs.
 */
typedef struct spredict_predictor spredict_predictor;

/**
 * What a job asks for, with the cluster's defaults applied. Zero and null mean unknown.
 */
typedef struct spredict_request {
  uint32_t size;
  /**
   * The user's limit, or else the default one; 0 if there is none.
   */
  uint32_t time_limit_minutes;
  /**
   * The user's name, as sacct prints it.
   */
  const char *user;
  const char *name;
  const char *account;
  const char *partition;
  const char *qos;
  const char *work_dir;
  const char *submit_line;
  /**
   * Unix time; 0 is now.
   */
  int64_t submit_time;
  /**
   * For the whole job.
   */
  uint64_t memory_mib;
  /**
   * 0 counts as 1.
   */
  uint32_t cpus;
  /**
   * 0 counts as 1.
   */
  uint32_t nodes;
  /**
   * For the whole job.
   */
  uint32_t gpus;
  /**
   * 0 unless the job is an array.
   */
  uint32_t array_tasks;
} spredict_request;

/**
 * No time exceeds the job's own limit, and none exceeds `limit_seconds`.
 */
typedef struct spredict_runtime {
  uint32_t size;
  /**
   * The most likely runtime.
   */
  uint32_t runtime_seconds;
  /**
   * The time for backfill to plan with.
   */
  uint32_t plan_seconds;
  /**
   * A limit that is safe to kill at, within the model's overrun budget.
   */
  uint32_t limit_seconds;
  /**
   * How many of this user's jobs with a similar name have completed.
   */
  uint32_t history_jobs;
} spredict_runtime;

typedef struct spredict_failure {
  uint32_t size;
  /**
   * The chance of FAILED or OUT_OF_MEMORY rather than COMPLETED.
   */
  float probability;
  /**
   * The chance that the job hits its own limit.
   */
  float timeout_probability;
  /**
   * 1 if `probability` reaches the model's flag threshold.
   */
  uint32_t flagged;
  /**
   * In ASCII. It cites only this user's own jobs.
   */
  char reason[128];
} spredict_failure;

/**
 * One event of one job. Its events belong together by `job_id`, `array_task` and the request's `submit_time`.
 */
typedef struct spredict_event {
  uint32_t size;
  /**
   * A `spredict_event_kind`.
   */
  uint32_t kind;
  const struct spredict_request *request;
  /**
   * Unix time; 0 is now.
   */
  int64_t time;
  uint32_t job_id;
  /**
   * Read only if the request has `array_tasks`.
   */
  uint32_t array_task;
  /**
   * For an end: a `spredict_outcome`.
   */
  uint32_t outcome;
  /**
   * For an end: how long the job ran.
   */
  uint32_t runtime_seconds;
} spredict_event;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The `SPREDICT_ABI_VERSION` of the loaded library.
 */
uint32_t spredict_abi_version(void);

/**
 * The text of this thread's last error, or an empty string. It is valid until the thread's next failing call.
 */
const char *spredict_last_error(void);

/**
 * Predicts how long a job will run. It neither allocates nor waits.
 *
 * # Safety
 * Pointers follow the conventions at the top of the header.
 */
enum spredict_status predict_runtime(const struct spredict_predictor *predictor,
                                     const struct spredict_request *request,
                                     struct spredict_runtime *runtime);

/**
 * Predicts whether a job will fail. It neither allocates nor waits.
 *
 * # Safety
 * Pointers follow the conventions at the top of the header.
 */
enum spredict_status predict_failure(const struct spredict_predictor *predictor,
                                     const struct spredict_request *request,
                                     struct spredict_failure *failure);

/**
 * Loads a model that `spredict train` wrote. Close `*predictor` with `spredict_close`.
 *
 * # Safety
 * Pointers follow the conventions at the top of the header.
 */
enum spredict_status spredict_open(const char *model_path, struct spredict_predictor **predictor);

/**
 * Replaces the model and its memory while other threads go on predicting. On failure the old model stays.
 *
 * # Safety
 * Pointers follow the conventions at the top of the header.
 */
enum spredict_status spredict_reload(const struct spredict_predictor *predictor, const char *model_path);

/**
 * Feeds `count` events, in order of time and each end once. Either all are taken in or, on failure, none.
 * Each call publishes a new view of the memory, so batches are much faster than single events.
 *
 * # Safety
 * `events` is an array of `count` structs of one `size`.
 */
enum spredict_status spredict_observe(const struct spredict_predictor *predictor,
                                      const struct spredict_event *events,
                                      size_t count);

/**
 * Frees a predictor. Null is ignored.
 *
 * # Safety
 * No other thread uses `predictor`, now or later.
 */
void spredict_close(struct spredict_predictor *predictor);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPREDICT_H */
