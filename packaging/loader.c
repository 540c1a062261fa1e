/*
 * The job_submit_spredict.so that an installation puts into Slurm's plugin folder.
 *
 * slurmctld exits if a plugin is missing or was built for another version. This one reads none of Slurm's structures,
 * so it fits every version. It hands each call to the real plugin if that has been built for the running Slurm, and
 * otherwise lets jobs through untouched.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "../slurm-plugin/whole_library.h"

/* Holds one folder per Slurm version, as spredict-build-plugin fills it. */
#ifndef SPREDICT_BUILDS
#define SPREDICT_BUILDS "/usr/local/lib/spredict"
#endif

enum { SLURM_SUCCESS = 0 };

const char plugin_name[] = "spredict loader";
const char plugin_type[] = "job_submit/spredict";
uint32_t plugin_version;

/* Weak, so that a Slurm without it loses a log line and not its controller. */
extern void slurm_error(const char *format, ...) __attribute__((weak, format(printf, 1, 2)));

static struct {
    int (*init)(void);
    void (*fini)(void);
    int (*job_submit)(void *request, uint32_t uid, char **message);
    int (*job_modify)(void *request, void *job, uint32_t uid, char **message);
} real;

static uint32_t version_of(void *plugin)
{
    const uint32_t *version = dlsym(plugin, "plugin_version");
    return version ? *version : 0;
}

/* Runs before Slurm reads plugin_version. Slurm has checked its auth plugin by now, so that one's version is right. */
__attribute__((constructor)) static void adopt_running_version(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    struct link_map *object = NULL;
    dlinfo(program, RTLD_DI_LINKMAP, &object);
    for (; object && !plugin_version; object = object->l_next) {
        void *plugin = strstr(object->l_name, "/auth_") ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (plugin) {
            plugin_version = version_of(plugin);
            dlclose(plugin);
        }
    }
    dlclose(program);
}

/* Returns why the plugin cannot be used, or NULL. */
static const char *open_real(const char *path)
{
    if (is_truncated(path))
        return "it is truncated";
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin)
        return dlerror();
    if (version_of(plugin) != plugin_version)
        return "it was built for another version";
    real.init = dlsym(plugin, "init");
    real.fini = dlsym(plugin, "fini");
    real.job_submit = dlsym(plugin, "job_submit");
    real.job_modify = dlsym(plugin, "job_modify");
    return real.init && real.init() != SLURM_SUCCESS ? "it failed to start" : NULL;
}

int init(void)
{
    char version[16], path[sizeof SPREDICT_BUILDS + 64];
    snprintf(version, sizeof version, "%u.%02u.%u", plugin_version >> 16 & 0xff, plugin_version >> 8 & 0xff,
             plugin_version & 0xff);
    snprintf(path, sizeof path, "%s/%s/job_submit_spredict.so", SPREDICT_BUILDS, version);

    const char *trouble = open_real(path);
    if (trouble) {
        memset(&real, 0, sizeof real);
        if (slurm_error)
            slurm_error("spredict: no plugin for Slurm %s (%s), so jobs pass through untouched. Run "
                        "spredict-build-plugin and restart slurmctld, or take spredict out of JobSubmitPlugins.",
                        version, trouble);
    }
    return SLURM_SUCCESS;
}

int fini(void)
{
    if (real.fini)
        real.fini();
    return SLURM_SUCCESS;
}

int job_submit(void *request, uint32_t uid, char **message)
{
    return real.job_submit ? real.job_submit(request, uid, message) : SLURM_SUCCESS;
}

/* Before 23.02 Slurm passes no message, and the real plugin does not read one. */
int job_modify(void *request, void *job, uint32_t uid, char **message)
{
    return real.job_modify ? real.job_modify(request, job, uid, message) : SLURM_SUCCESS;
}
