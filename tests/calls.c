/* Every call of the predictor's ABI, with good arguments and bad ones. */
#include "check.h"

static void answers_follow_history(spredict_predictor *predictor)
{
	spredict_runtime steady = runtime_of(predictor, job("demo", "steady_999"));
	CHECK(steady.runtime_seconds >= 38 && steady.runtime_seconds <= 42 && steady.history_jobs > 10);
	CHECK(steady.plan_seconds <= steady.limit_seconds && steady.limit_seconds < 3600);

	spredict_request crash = job("demo", "crash_1");
	spredict_failure failure = { .size = sizeof failure };
	CHECK(predict_failure(predictor, &crash, &failure) == SPREDICT_STATUS_OK);
	CHECK(failure.flagged && failure.probability > 0.7 && strstr(failure.reason, "similar jobs failed"));
}

static void events_count_all_or_not_at_all(spredict_predictor *predictor)
{
	spredict_request request = job("newcomer", "caf\xe9\xff_1");
	spredict_event events[] = { completion(&request, 1, 500), completion(&request, 2, 500), completion(&request, 3, 500) };
	events[2].outcome = 99;
	CHECK(spredict_observe(predictor, events, 3) == SPREDICT_STATUS_INVALID_ARGUMENT);
	CHECK(runtime_of(predictor, request).history_jobs == 0);
	CHECK(spredict_observe(predictor, events, 2) == SPREDICT_STATUS_OK);
	request.submit_time += 600;
	CHECK(runtime_of(predictor, request).history_jobs == 2 && runtime_of(predictor, request).runtime_seconds == 500);
}

static void null_pointers_give_a_status(spredict_predictor *predictor, const char *model)
{
	spredict_request request = job(NULL, NULL);
	spredict_runtime runtime = { .size = sizeof runtime };
	spredict_failure failure = { .size = sizeof failure };
	spredict_event event = completion(&request, 1, 1);
	spredict_predictor *other = NULL;
	CHECK(runtime_of(predictor, request).runtime_seconds > 0);
	event.request = NULL;
	spredict_status statuses[] = {
		spredict_open(NULL, &other),
		spredict_open(model, NULL),
		spredict_reload(NULL, model),
		spredict_reload(predictor, NULL),
		predict_runtime(NULL, &request, &runtime),
		predict_runtime(predictor, NULL, &runtime),
		predict_runtime(predictor, &request, NULL),
		predict_failure(NULL, &request, &failure),
		predict_failure(predictor, NULL, &failure),
		predict_failure(predictor, &request, NULL),
		spredict_observe(NULL, &event, 1),
		spredict_observe(predictor, NULL, 1),
		spredict_observe(predictor, &event, 1),
	};
	for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
		CHECK(statuses[i] == SPREDICT_STATUS_NULL_POINTER);
	CHECK(!other && runtime.runtime_seconds == 0 && failure.probability == 0);
	spredict_close(NULL);
}

static void a_huge_name_is_refused(spredict_predictor *predictor)
{
	char *name = calloc(1 << 20, 1);
	memset(name, 'x', (1 << 20) - 1);
	spredict_request request = job("demo", name);
	spredict_runtime runtime = { .size = sizeof runtime };
	CHECK(predict_runtime(predictor, &request, &runtime) == SPREDICT_STATUS_INVALID_ARGUMENT);
	CHECK(strstr(spredict_last_error(), "name is longer"));
	name[65536] = 0;
	CHECK(runtime_of(predictor, request).history_jobs == 0);
	free(name);
}

static void structs_may_grow(spredict_predictor *predictor)
{
	struct {
		spredict_request known;
		uint64_t later;
	} request = { job("demo", "steady_1"), 7 };
	struct {
		spredict_runtime known;
		uint32_t later;
	} runtime = { { .size = sizeof runtime }, 7 };
	request.known.size = sizeof request;
	CHECK(predict_runtime(predictor, &request.known, &runtime.known) == SPREDICT_STATUS_OK);
	CHECK(runtime.known.history_jobs > 0 && runtime.known.size == sizeof runtime && runtime.later == 7);
	request.known.size = 0;
	CHECK(predict_runtime(predictor, &request.known, &runtime.known) == SPREDICT_STATUS_INVALID_ARGUMENT);
}

static void a_bad_file_leaves_the_old_model(spredict_predictor *predictor, const char *not_a_model)
{
	CHECK(spredict_reload(predictor, "/no/such/file") == SPREDICT_STATUS_UNREADABLE);
	CHECK(spredict_reload(predictor, not_a_model) == SPREDICT_STATUS_BAD_MODEL);
	CHECK(strstr(spredict_last_error(), "not a spredict model"));
	CHECK(runtime_of(predictor, job("demo", "steady_1")).history_jobs > 0);
}

int main(int argc, char **argv)
{
	spredict_predictor *predictor = NULL;
	CHECK(spredict_abi_version() == SPREDICT_ABI_VERSION);
	CHECK(argc == 2 && spredict_open(argv[1], &predictor) == SPREDICT_STATUS_OK);
	answers_follow_history(predictor);
	events_count_all_or_not_at_all(predictor);
	null_pointers_give_a_status(predictor, argv[1]);
	a_huge_name_is_refused(predictor);
	structs_may_grow(predictor);
	a_bad_file_leaves_the_old_model(predictor, argv[0]);
	spredict_close(predictor);
	return 0;
}
