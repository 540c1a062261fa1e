/* Predicts on many threads with small stacks, while others feed events and reload the model. */
#include <pthread.h>

#include "check.h"

enum { READERS = 8, FEEDERS = 2, EVENTS = 100, STACK_BYTES = 256 << 10 };

static spredict_predictor *predictor;

static void *predict(void *unused)
{
	for (int i = 0; i < 1000; i++) {
		spredict_request request = job("demo", "crash_1");
		spredict_failure failure = { .size = sizeof failure };
		CHECK(predict_failure(predictor, &request, &failure) == SPREDICT_STATUS_OK && failure.flagged);
		uint32_t seconds = runtime_of(predictor, job("demo", "steady_1")).runtime_seconds;
		CHECK(seconds >= 38 && seconds <= 42);
	}
	return unused;
}

static void *feed(void *unused)
{
	spredict_request request = job("newcomer", "fed");
	for (uint32_t id = 0; id < EVENTS; id++) {
		spredict_event event = completion(&request, id, 7);
		CHECK(spredict_observe(predictor, &event, 1) == SPREDICT_STATUS_OK);
	}
	return unused;
}

static void *reload(void *model)
{
	for (int i = 0; i < 10; i++)
		CHECK(spredict_reload(predictor, model) == SPREDICT_STATUS_OK);
	return NULL;
}

static void predict_during(void *(*write)(void *), void *argument)
{
	pthread_t threads[READERS + FEEDERS];
	pthread_attr_t small;
	CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, STACK_BYTES));
	for (int i = 0; i < READERS + FEEDERS; i++)
		CHECK(!pthread_create(&threads[i], &small, i < READERS ? predict : write, argument));
	for (int i = 0; i < READERS + FEEDERS; i++)
		CHECK(!pthread_join(threads[i], NULL));
	pthread_attr_destroy(&small);
}

int main(int argc, char **argv)
{
	CHECK(argc == 2 && spredict_open(argv[1], &predictor) == SPREDICT_STATUS_OK);
	predict_during(reload, argv[1]);
	predict_during(feed, NULL);
	CHECK(runtime_of(predictor, job("newcomer", "fed")).history_jobs == FEEDERS * EVENTS);
	spredict_close(predictor);
	return 0;
}
