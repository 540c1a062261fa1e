/*
 * job_submit/spredict: translates Slurm's structs for libspredict and applies its answer. It decides nothing, never
 * rejects a job, and always loads: if the library does not, jobs pass through untouched.
 */
#include <dlfcn.h>
#include <stdatomic.h>
#include <time.h>

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/spank.h> /* slurm_info and slurm_error */

#include <spredict.h>

#include "whole_library.h"

#ifndef SPREDICT_LIBRARY
#define SPREDICT_LIBRARY "libspredict.so.0"
#endif

#define QUOTE(text) #text
#define QUOTED(macro) QUOTE(macro)

/* `spredict doctor` looks for this text in the file. */
const char plugin_name[] = "spredict plugin for Slurm " QUOTED(SLURM_VERSION_NUMBER);
const char plugin_type[] = "job_submit/spredict";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

/* slurmctld exports these, but declares them only in its private headers. */
extern slurm_conf_t slurm_conf;
extern char *slurm_xstrdup(const char *text);
extern void slurm_xstrcat(char **text, const char *more);
extern void slurm_xfree(void **pointer);
/* Under the partition lock, which the hooks hold. Weak: without it, partitions may have changed at any time. */
extern time_t last_part_update __attribute__((weak));

static struct {
    __typeof__(spredict_abi_version) *abi_version;
    __typeof__(spredict_last_error) *last_error;
    __typeof__(spredict_controller_open) *controller_open;
    __typeof__(spredict_controller_close) *controller_close;
    __typeof__(spredict_decide_submit) *decide_submit;
    __typeof__(spredict_decide_update) *decide_update;
    __typeof__(spredict_decision_free) *decision_free;
} library;

/* Null while jobs pass through. Slurm never runs init or fini at the same time as a hook. */
static spredict_controller *controller;

static void log_line(bool is_error, const char *line)
{
    (is_error ? slurm_error : slurm_info)("spredict: %s", line);
}

/* Returns why the library cannot be used, or NULL. */
static const char *open_library(void)
{
    if (is_truncated(SPREDICT_LIBRARY))
        return "it is truncated";
    void *handle = dlopen(SPREDICT_LIBRARY, RTLD_NOW | RTLD_LOCAL);
#define FIND(name) (library.name = (__typeof__(library.name))dlsym(handle, "spredict_" #name))
    if (!handle || !FIND(abi_version))
        return dlerror();
    if (library.abi_version() != SPREDICT_ABI_VERSION)
        return "it has another ABI version than this plugin was built for";
    if (!(FIND(last_error) && FIND(controller_open) && FIND(controller_close) && FIND(decide_submit) &&
          FIND(decide_update) && FIND(decision_free)))
        return dlerror();
    if (library.controller_open(slurm_conf.slurm_conf, slurm_conf.state_save_location, log_line, &controller))
        return library.last_error();
    return NULL;
}

int init(void)
{
    const char *trouble = controller ? NULL : open_library();
    if (trouble)
        slurm_error("spredict: cannot use %s (%s); jobs pass through untouched", SPREDICT_LIBRARY, trouble);
    return SLURM_SUCCESS;
}

/* From 25.11 Slurm expects no result, and ignores this one. */
int fini(void)
{
    if (controller)
        library.controller_close(controller);
    controller = NULL;
    return SLURM_SUCCESS;
}

static uint32_t given(uint32_t value)
{
    return value == NO_VAL ? 0 : value;
}

static uint32_t given16(uint16_t value)
{
    return value >= NO_VAL16 ? 0 : value;
}

static uint32_t bit_if(bool condition, uint32_t bit)
{
    return condition ? bit : 0;
}

/* The hooks hold the lock on slurm_conf, which a reconfigure may change between them. */
static spredict_scheduler scheduler_now(void)
{
    return (spredict_scheduler){
        .size = sizeof(spredict_scheduler),
        .version = SLURM_VERSION_NUMBER,
        .scheduler_parameters = slurm_conf.sched_params,
        .select_type = slurm_conf.select_type,
        .job_submit_plugins = slurm_conf.job_submit_plugins,
        .priority_type = slurm_conf.priority_type,
        .priority_weight_age = slurm_conf.priority_weight_age,
        .priority_max_age_s = slurm_conf.priority_max_age,
    };
}

static spredict_submission submission_of(const job_desc_msg_t *job)
{
    bool has_memory = job->pn_min_memory != NO_VAL64;
    return (spredict_submission){
        .size = sizeof(spredict_submission),
        .uid = job->user_id,
        .name = job->name,
        .account = job->account,
        .partition = job->partition,
        .qos = job->qos,
        .reservation = job->reservation,
        .work_dir = job->work_dir,
        .submit_line = job->submit_line,
        .array = job->array_inx,
        .admin_comment = job->admin_comment,
        .tres_per_job = job->tres_per_job,
        .tres_per_node = job->tres_per_node,
        .tres_per_socket = job->tres_per_socket,
        .tres_per_task = job->tres_per_task,
        .cpus_per_tres = job->cpus_per_tres,
        .memory_per_tres = job->mem_per_tres,
        .begin_time = job->begin_time,
        .deadline = job->deadline == NO_VAL ? 0 : job->deadline,
        .partitions_changed = &last_part_update ? last_part_update : time(NULL),
        .memory_mib = has_memory ? job->pn_min_memory & ~MEM_PER_CPU : 0,
        .time_limit_minutes = job->time_limit == 0 ? INFINITE : given(job->time_limit),
        .time_min_minutes = given(job->time_min),
        .cpus = given(job->min_cpus),
        .nodes = given(job->min_nodes),
        .tasks = given(job->num_tasks),
        .tasks_per_node = given16(job->ntasks_per_node),
        .cpus_per_task = given16(job->cpus_per_task),
        .sockets_per_node = given16(job->sockets_per_node),
        .site_factor = job->site_factor == NO_VAL ? 0 : (int32_t)(job->site_factor - NICE_OFFSET),
        .flags = bit_if(has_memory, SPREDICT_JOB_FLAG_HAS_MEMORY) |
                 bit_if(has_memory && job->pn_min_memory & MEM_PER_CPU, SPREDICT_JOB_FLAG_MEMORY_PER_CPU) |
                 bit_if(!job->script, SPREDICT_JOB_FLAG_INTERACTIVE) |
                 bit_if(job->crontab_entry, SPREDICT_JOB_FLAG_CRON) |
                 bit_if(job->het_job_offset != NO_VAL, SPREDICT_JOB_FLAG_HETEROGENEOUS) |
                 bit_if(job->warn_signal, SPREDICT_JOB_FLAG_SIGNALLED),
    };
}

static spredict_update update_of(const job_desc_msg_t *job, uint32_t uid)
{
    return (spredict_update){
        .size = sizeof(spredict_update),
        .uid = uid,
        .slurm_uid = slurm_conf.slurm_user_id,
        .time_min_minutes = given(job->time_min),
        .fields = bit_if(job->time_limit != NO_VAL, SPREDICT_FIELD_TIME_LIMIT) |
                  bit_if(job->time_min != NO_VAL, SPREDICT_FIELD_TIME_MIN) |
                  bit_if(job->partition, SPREDICT_FIELD_PARTITION) | bit_if(job->qos, SPREDICT_FIELD_QOS) |
                  bit_if(job->account, SPREDICT_FIELD_ACCOUNT) | bit_if(job->reservation, SPREDICT_FIELD_RESERVATION) |
                  bit_if(job->deadline, SPREDICT_FIELD_DEADLINE),
    };
}

/* `cleared` is the time_min that stands for none, which differs between the two hooks. */
static void apply(spredict_status status, spredict_decision *decision, job_desc_msg_t *job, uint32_t cleared,
                  char **message)
{
    static atomic_flag failure_logged = ATOMIC_FLAG_INIT;
    if (status != SPREDICT_STATUS_OK) {
        if (!atomic_flag_test_and_set(&failure_logged))
            slurm_error("spredict: %s; such jobs pass through untouched", library.last_error());
        return;
    }
    if (decision->fields & SPREDICT_FIELD_TIME_LIMIT)
        job->time_limit = decision->time_limit_minutes;
    if (decision->fields & SPREDICT_FIELD_TIME_MIN)
        job->time_min = decision->time_min_minutes ? decision->time_min_minutes : cleared;
    if (decision->fields & SPREDICT_FIELD_SITE_FACTOR)
        job->site_factor = NICE_OFFSET + (uint32_t)decision->site_factor;
    if (decision->admin_comment) {
        slurm_xfree((void **)&job->admin_comment);
        job->admin_comment = *decision->admin_comment ? slurm_xstrdup(decision->admin_comment) : NULL;
    }
    if (decision->message && message) {
        if (*message)
            slurm_xstrcat(message, "\n"); /* An earlier plugin has spoken. */
        slurm_xstrcat(message, decision->message);
    }
    if (decision->log_line)
        log_line(false, decision->log_line);
    library.decision_free(decision);
}

int job_submit(job_desc_msg_t *job, uint32_t submit_uid, char **message)
{
    (void)submit_uid; /* Root may submit for others; the job is its owner's. */
    if (controller) {
        spredict_scheduler scheduler = scheduler_now();
        spredict_submission submission = submission_of(job);
        spredict_decision decision = {.size = sizeof decision};
        apply(library.decide_submit(controller, &scheduler, &submission, &decision), &decision, job, NO_VAL, message);
    }
    return SLURM_SUCCESS;
}

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0)
int job_modify(job_desc_msg_t *job, void *record, uint32_t submit_uid, char **message)
{
#else
int job_modify(job_desc_msg_t *job, void *record, uint32_t submit_uid)
{
    char **message = NULL;
#endif
    (void)record; /* Its layout is private to Slurm. */
    if (controller) {
        spredict_scheduler scheduler = scheduler_now();
        spredict_update update = update_of(job, submit_uid);
        spredict_decision decision = {.size = sizeof decision};
        apply(library.decide_update(controller, &scheduler, &update, &decision), &decision, job, 0, message);
    }
    return SLURM_SUCCESS;
}
