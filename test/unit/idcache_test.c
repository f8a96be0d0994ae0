/* What a cache forgets, and when. */
#include "base/idcache.h"
#include "support/fixture.h"

static int releases;

static void count_release(void *value)
{
	(void)value;
	releases++;
}

/* Makes the next put sweep, as if a minute had passed. Sums of times wrap around. */
static void let_a_minute_pass(struct idcache *cache, uint64_t id)
{
	cache->swept_ns = monotonic_ns() - IDCACHE_SWEEP_NS;
	idcache_put(cache, id, sizeof(int), 0, SIZE_MAX);
}

static void only_what_is_in_use_outlasts_two_minutes(void **state)
{
	struct idcache cache = { .release = count_release };

	(void)state;
	releases = 0;
	*(int *)idcache_put(&cache, 1, sizeof(int), 0, SIZE_MAX) = 11;
	idcache_put(&cache, 2, sizeof(int), 0, SIZE_MAX);
	let_a_minute_pass(&cache, 3);
	assert_int_equal(releases, 0);
	assert_non_null(idcache_get(&cache, 1));
	let_a_minute_pass(&cache, 4);
	assert_int_equal(*(int *)idcache_get(&cache, 1), 11);
	assert_null(idcache_get(&cache, 2));
	assert_int_equal(releases, 1);
	idcache_free(&cache);
	assert_int_equal(releases, 4);
	assert_int_equal(cache.bytes, 0);
}

static void it_starts_anew_past_its_limit(void **state)
{
	struct idcache cache = { 0 };

	(void)state;
	idcache_put(&cache, 1, sizeof(int), 1000, 1000);
	idcache_put(&cache, 2, sizeof(int), 0, 1000);
	assert_null(idcache_get(&cache, 1));
	assert_non_null(idcache_get(&cache, 2));
	idcache_free(&cache);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_is_in_use_outlasts_two_minutes),
		cmocka_unit_test(it_starts_anew_past_its_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
