/* Usage: predict MODEL USER NAME MINUTES */
#include <spredict.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	if (argc != 5) {
		fprintf(stderr, "usage: %s MODEL USER NAME MINUTES\n", argv[0]);
		return 2;
	}
	spredict_predictor *predictor = NULL;
	spredict_request request = {
		.size = sizeof request,
		.user = argv[2],
		.name = argv[3],
		.time_limit_minutes = atoi(argv[4]),
	};
	spredict_runtime runtime = { .size = sizeof runtime };
	spredict_failure failure = { .size = sizeof failure };

	int failed = spredict_open(argv[1], &predictor) || predict_runtime(predictor, &request, &runtime) ||
		     predict_failure(predictor, &request, &failure);
	if (failed)
		fprintf(stderr, "%s\n", spredict_last_error());
	else
		printf("%u s, at most %u s, from %u jobs; fails with chance %.2f: %s\n", runtime.runtime_seconds,
		       runtime.limit_seconds, runtime.history_jobs, failure.probability, failure.reason);
	spredict_close(predictor);
	return failed;
}
