// Binds a guest's imports to the kernel, WASI, its libraries and the sandbox's owner.
#pragma once

#include "sandbox/sandbox.h"

// Makes the instance for place `which` in `sandbox->instances`; those before it must exist.
Instance *link_instance(Sandbox *sandbox, size_t which, Error *error);

Module *linked_module(const Sandbox *sandbox, size_t which);

// Takes what host functions have run up out of the running guest's budget; returns what is left.
int64_t settle_work(Sandbox *sandbox);

// Makes another instance the running one, taking the budget and the arena along.
void switch_instance(Sandbox *sandbox, Instance *next);

// Records why the guest stopped, if it did not return.
bool note_stop(Sandbox *sandbox, size_t which, const Stop *stop);
