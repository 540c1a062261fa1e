/* What the C test programs share. Each takes the path of a model of the synthetic history. */
#include <spredict.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                                      \
	do {                                                                                                  \
		if (!(condition)) {                                                                           \
			fprintf(stderr, "%s:%d: %s [%s]\n", __FILE__, __LINE__, #condition, spredict_last_error()); \
			exit(1);                                                                              \
		}                                                                                             \
	} while (0)

/* The synthetic history ends here. */
#define NOW 1735689600

static inline spredict_request job(const char *user, const char *name)
{
	return (spredict_request){
		.size = sizeof(spredict_request),
		.user = user,
		.name = name,
		.time_limit_minutes = 60,
		.submit_time = NOW,
	};
}

static inline spredict_event completion(const spredict_request *request, uint32_t id, uint32_t seconds)
{
	return (spredict_event){
		.size = sizeof(spredict_event),
		.kind = SPREDICT_EVENT_KIND_ENDED,
		.request = request,
		.time = request->submit_time + seconds,
		.job_id = id,
		.outcome = SPREDICT_OUTCOME_COMPLETED,
		.runtime_seconds = seconds,
	};
}

static inline spredict_runtime runtime_of(const spredict_predictor *predictor, spredict_request request)
{
	spredict_runtime runtime = { .size = sizeof runtime };
	CHECK(predict_runtime(predictor, &request, &runtime) == SPREDICT_STATUS_OK);
	return runtime;
}
