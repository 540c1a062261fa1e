# Builds the plugin for one version of Slurm, with only a C compiler and that version's headers.

# The folder that holds slurm/slurm.h.
SLURM_INCLUDE ?= /usr/include
# What the plugin opens: a name for the dynamic linker to find, or an absolute path.
LIBRARY ?= libspredict.so.0
OUT ?= .
CFLAGS ?= -O2 -g -Wall -Wextra -Werror

# Always rebuilt: packages give Slurm's headers old dates, and a plugin for another version stops slurmctld.
.PHONY: plugin clean
plugin:
	mkdir -p '$(OUT)'
	$(CC) -std=gnu11 -shared -fPIC $(CPPFLAGS) $(CFLAGS) -I../include -I'$(SLURM_INCLUDE)' \
		-DSPREDICT_LIBRARY='"$(LIBRARY)"' job_submit_spredict.c $(LDFLAGS) -Wl,-z,nodelete -ldl \
		-o '$(OUT)/job_submit_spredict.so.new'
	sync '$(OUT)/job_submit_spredict.so.new'
	mv -f '$(OUT)/job_submit_spredict.so.new' '$(OUT)/job_submit_spredict.so'

clean:
	rm -f '$(OUT)/job_submit_spredict.so'
