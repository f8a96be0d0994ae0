# `make soak` takes 55 minutes, and is no part of `make test`. SOAK_S shortens it.

.PHONY: soak
soak:
	@dist/install-deps.sh build test
	@$(SUBMAKE) $(addprefix $(BUILD)/bin/,numatop upheaval waiter idlers)
	@$(SUBMAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' $(BUILD)/threads/bin/numatop
	@# ThreadSanitizer cannot cope with the address randomization of newer kernels.
	@PATH="$(abspath $(BUILD))/threads/bin:$(abspath $(BUILD))/bin:$$PATH" SOAK_S=180 \
		setarch -R test/soak/soak.sh no_race
	@$(TEST_ENV) test/soak/soak.sh memory_and_descriptors_stay_flat
