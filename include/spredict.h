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

typedef enum spredict_job_flag {
  SPREDICT_JOB_FLAG_HAS_MEMORY = 1,
  SPREDICT_JOB_FLAG_MEMORY_PER_CPU = 2,
  SPREDICT_JOB_FLAG_INTERACTIVE = 4,
  SPREDICT_JOB_FLAG_CRON = 8,
  SPREDICT_JOB_FLAG_HETEROGENEOUS = 16,
  SPREDICT_JOB_FLAG_SIGNALLED = 32,
} spredict_job_flag;

typedef enum spredict_field {
  SPREDICT_FIELD_TIME_LIMIT = 1,
  SPREDICT_FIELD_TIME_MIN = 2,
  SPREDICT_FIELD_SITE_FACTOR = 4,
  SPREDICT_FIELD_PARTITION = 8,
  SPREDICT_FIELD_QOS = 16,
  SPREDICT_FIELD_ACCOUNT = 32,
  SPREDICT_FIELD_RESERVATION = 64,
  SPREDICT_FIELD_DEADLINE = 128,
} spredict_field;

/**
 * The configuration, facts and model that a background thread keeps current.
 */
typedef struct spredict_controller spredict_controller;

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

/**
 * Receives one line. It is called from the background thread too.
 */
typedef void (*spredict_log)(bool is_error, const char *line);

/**
 * The running controller's settings, as in `slurm_conf`.
 */
typedef struct spredict_scheduler {
  uint32_t size;
  /**
   * As `SLURM_VERSION_NUMBER`.
   */
  uint32_t version;
  const char *scheduler_parameters;
  const char *select_type;
  const char *job_submit_plugins;
  const char *priority_type;
  uint32_t priority_weight_age;
  uint32_t priority_max_age_s;
} spredict_scheduler;

/**
 * A job as it is submitted, before any default. Zero and null mean that an option was left out.
 */
typedef struct spredict_submission {
  uint32_t size;
  uint32_t uid;
  const char *name;
  const char *account;
  const char *partition;
  const char *qos;
  const char *reservation;
  const char *work_dir;
  const char *submit_line;
  const char *array;
  const char *admin_comment;
  const char *tres_per_job;
  const char *tres_per_node;
  const char *tres_per_socket;
  const char *tres_per_task;
  const char *cpus_per_tres;
  const char *memory_per_tres;
  int64_t begin_time;
  int64_t deadline;
  /**
   * slurmctld's `last_part_update`.
   */
  int64_t partitions_changed;
  /**
   * With `SPREDICT_JOB_FLAG_HAS_MEMORY`, where 0 is the whole node.
   */
  uint64_t memory_mib;
  /**
   * `UINT32_MAX` is unlimited.
   */
  uint32_t time_limit_minutes;
  uint32_t time_min_minutes;
  uint32_t cpus;
  uint32_t nodes;
  uint32_t tasks;
  uint32_t tasks_per_node;
  uint32_t cpus_per_task;
  uint32_t sockets_per_node;
  /**
   * Without Slurm's offset.
   */
  int32_t site_factor;
  /**
   * Any of `spredict_job_flag`.
   */
  uint32_t flags;
} spredict_submission;

/**
 * What to do. Free its texts with `spredict_decision_free`; each is null if there is none.
 */
typedef struct spredict_decision {
  uint32_t size;
  /**
   * Those of `spredict_field` to set.
   */
  uint32_t fields;
  uint32_t time_limit_minutes;
  /**
   * 0 clears it.
   */
  uint32_t time_min_minutes;
  /**
   * Without Slurm's offset.
   */
  int32_t site_factor;
  /**
   * The whole new comment, which may be empty.
   */
  char *admin_comment;
  /**
   * One line for the user.
   */
  char *message;
  /**
   * One line for admins only. In `watch` mode, the line usually goes to the controller's `log` instead, soon after.
   */
  char *log_line;
} spredict_decision;

/**
 * A request to change a job.
 */
typedef struct spredict_update {
  uint32_t size;
  /**
   * Of whoever asks.
   */
  uint32_t uid;
  /**
   * With `SPREDICT_FIELD_TIME_MIN`.
   */
  uint32_t time_min_minutes;
  /**
   * Those of `spredict_field` that it sets.
   */
  uint32_t fields;
  uint32_t slurm_uid;
} spredict_update;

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

/**
 * Starts following `spredict.toml`, beside `slurm_conf`, and the files that it names. It succeeds even if they are
 * missing or bad: that is logged once, and decisions change nothing until it is mended.
 *
 * # Safety
 * Pointers follow the conventions at the top of the header. `log` is null, or callable from any thread until closing.
 */
enum spredict_status spredict_controller_open(const char *slurm_conf,
                                              const char *state_save_location,
                                              spredict_log log,
                                              struct spredict_controller **controller);

/**
 * The policy's decision on a new job. It touches no file or socket, and waits for nothing.
 *
 * # Safety
 * Pointers follow the conventions at the top of the header.
 */
enum spredict_status spredict_decide_submit(const struct spredict_controller *controller,
                                            const struct spredict_scheduler *scheduler,
                                            const struct spredict_submission *submission,
                                            struct spredict_decision *decision);

/**
 * The policy's decision on a change to a job. It touches no file or socket, and waits for nothing.
 *
 * # Safety
 * Pointers follow the conventions at the top of the header.
 */
enum spredict_status spredict_decide_update(const struct spredict_controller *controller,
                                            const struct spredict_scheduler *scheduler,
                                            const struct spredict_update *update,
                                            struct spredict_decision *decision);

/**
 * Frees a decision's texts and sets them to null. Null is ignored.
 *
 * # Safety
 * The texts are as a `spredict_decide_` function wrote them, or null.
 */
void spredict_decision_free(struct spredict_decision *decision);

/**
 * Stops the background thread and frees the controller. Null is ignored.
 *
 * # Safety
 * No other thread uses `controller`, now or later.
 */
void spredict_controller_close(struct spredict_controller *controller);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPREDICT_H */
