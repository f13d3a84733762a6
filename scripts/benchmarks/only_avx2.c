/* Hides AVX-512, int8 and bfloat16 instructions from a process and its children, so that every
 * library takes the code that it would on an older processor. For Linux on x86, where lscpu lists
 * cpuid_fault.
 *
 *     cc -shared -fPIC -o only_avx2.so scripts/benchmarks/only_avx2.c
 *     LD_PRELOAD=$PWD/only_avx2.so python scripts/benchmarks/benchmark_speed.py
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static const unsigned AVX512_IN_EBX = 0xdc230000, AVX512_IN_ECX = 0x5842;
static const unsigned AVX512_AND_AMX_IN_EDX = 0x3c0010c;

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer_cpuid(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (*(unsigned short *)registers[REG_RIP] != 0xa20f) { /* a real fault */
        signal(number, SIG_DFL);
        return;
    }
    unsigned leaf = registers[REG_RAX], part = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, part, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && part == 0) b &= ~AVX512_IN_EBX, c &= ~AVX512_IN_ECX, d &= ~AVX512_AND_AMX_IN_EDX;
    if (leaf == 7 && part == 1) a = d = 0; /* AVX-VNNI, bfloat16 and all that came after */
    registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO}, NULL);
    if (allow_cpuid(0)) perror("only_avx2"), _exit(1);
}
