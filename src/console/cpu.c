/* The 2A03. An instruction spends its cycles first, so its access to a port falls on its last one, as on the chip. */
#include "console/instructions.h"
#include "console/parts.h"

enum { CARRY = 1, ZERO = 2, NO_IRQ = 4, DECIMAL = 8, BREAK = 16, ALWAYS = 32, OVERFLOW = 64, NEGATIVE = 128 };
enum { STACK = 0x100, NMI_VECTOR = 0xFFFA, RESET_VECTOR = 0xFFFC, IRQ_VECTOR = 0xFFFE, INTERRUPT_CYCLES = 7 };

static inline uint8_t load(Console *console, uint16_t address) {
    if (address >= 0x8000)
        return console->prg[address - 0x8000];
    return address < 0x2000 ? console->ram[address % CONSOLE_RAM_BYTES] : port_read(console, address);
}

static inline void store(Console *console, uint16_t address, uint8_t value) {
    console->last_loop.changed = true;
    if (address < 0x2000)
        console->ram[address % CONSOLE_RAM_BYTES] = value;
    else
        port_write(console, address, value);
}

/* The second byte comes from the same page as the first. */
static uint16_t load_pointer(Console *console, uint16_t address) {
    uint8_t low = load(console, address);
    return low + 256 * load(console, (address & 0xFF00) | (uint8_t)(address + 1));
}

static inline uint8_t next_byte(Console *console) { return load(console, console->cpu.pc++); }

static inline uint16_t next_word(Console *console) {
    uint8_t low = next_byte(console);
    return low + 256 * next_byte(console);
}

static void push(Console *console, uint8_t value) {
    if (console->cpu.s == 0)
        console_fault(console, "stack overflow");
    store(console, STACK + console->cpu.s--, value);
    console->stack_use = MAX(console->stack_use, 0xFF - console->cpu.s);
}

static uint8_t pull(Console *console) { return console->ram[STACK + ++console->cpu.s]; }

static void push_address(Console *console, uint16_t address) {
    push(console, address >> 8);
    push(console, (uint8_t)address);
}

static uint16_t pull_address(Console *console) {
    uint8_t low = pull(console);
    return low + 256 * pull(console);
}

static void pull_flags(Console *console) { console->cpu.p = (pull(console) | ALWAYS) & ~BREAK; }

static void enter_handler(Console *console, uint16_t vector, uint8_t extra_flags) {
    push_address(console, console->cpu.pc);
    push(console, console->cpu.p | extra_flags);
    console->cpu.p |= NO_IRQ;
    console->cpu.pc = load_pointer(console, vector);
}

static inline void set_flag(Cpu *cpu, int flag, bool on) { cpu->p = (cpu->p & ~flag) | (on ? flag : 0); }

static inline uint8_t result(Cpu *cpu, int value) {
    cpu->p = (cpu->p & ~(ZERO | NEGATIVE)) | (value & NEGATIVE) | ((uint8_t)value ? 0 : ZERO);
    return (uint8_t)value;
}

/* A result whose ninth bit is the carry. */
static inline uint8_t wide_result(Cpu *cpu, int value) {
    set_flag(cpu, CARRY, value & 256);
    return result(cpu, value);
}

static inline uint8_t subtract(Cpu *cpu, uint8_t left, uint8_t right) { return wide_result(cpu, 256 + left - right); }
static inline uint8_t shift_left(Cpu *cpu, uint8_t value, int in) { return wide_result(cpu, value * 2 + in); }

static inline uint8_t shift_right(Cpu *cpu, uint8_t value, int in) {
    return wide_result(cpu, (value & 1) * 256 + in * 128 + value / 2);
}

static inline void add_with_carry(Cpu *cpu, uint8_t value) {
    int carry = cpu->p & CARRY, signed_sum = (int8_t)cpu->a + (int8_t)value + carry;
    set_flag(cpu, OVERFLOW, signed_sum < -128 || signed_sum > 127);
    cpu->a = wide_result(cpu, cpu->a + value + carry);
}

static inline uint16_t indexed(Console *console, Operation operation, uint16_t base, uint8_t index) {
    console->cycles += operation > LAST_WRITER && base % 256 + index > 255;
    return base + index;
}

static inline uint16_t operand_address(Console *console, Operation operation, Addressing addressing) {
    Cpu *cpu = &console->cpu;
    switch (addressing) {
    case IMP:
    case ACC: return 0;
    case IMM: return cpu->pc++;
    case ZP: return next_byte(console);
    case ZPX: return (uint8_t)(next_byte(console) + cpu->x);
    case ZPY: return (uint8_t)(next_byte(console) + cpu->y);
    case ABS: return next_word(console);
    case ABX: return indexed(console, operation, next_word(console), cpu->x);
    case ABY: return indexed(console, operation, next_word(console), cpu->y);
    case IZX: return load_pointer(console, (uint8_t)(next_byte(console) + cpu->x));
    case IZY: return indexed(console, operation, load_pointer(console, next_byte(console)), cpu->y);
    case IND: {
        uint16_t pointer = next_word(console);
        if (pointer % 256 == 255)
            console_fault(console, "JMP through a pointer that crosses a page");
        return load_pointer(console, pointer);
    }
    }
    UNREACHABLE();
}

static bool same_registers(const Cpu *a, const Cpu *b) {
    return a->pc == b->pc && a->a == b->a && a->x == b->x && a->y == b->y && a->s == b->s && a->p == b->p;
}

/* A loop that comes round with nothing changed is waiting. Unless it polls a port, every further round is the same
 * until the PPU's next event, so those rounds are counted and not run. */
static void note_loop(Console *console) {
    timing_catch_up(console);
    if (!console->last_loop.changed && same_registers(&console->cpu, &console->last_loop.cpu)) {
        int64_t round = console->cycles - console->last_loop.cycles;
        if (console->on_wait)
            console->on_wait(console->context, console);
        if (!console->last_loop.polled && (!console->on_instruction || console->always_skips_waits) &&
            !console->stopped)
            console->cycles += (console->next_event_cycle - 1 - console->cycles) / round * round;
        console->running.idle += (int)(console->cycles - console->last_loop.cycles);
    }
    console->last_loop.cpu = console->cpu;
    console->last_loop.cycles = console->cycles;
    console->last_loop.changed = console->last_loop.polled = false;
}

static inline void jump(Console *console, uint16_t target) {
    bool is_backward = target < console->cpu.pc;
    console->cpu.pc = target;
    if (is_backward)
        note_loop(console);
}

static inline void branch(Console *console, uint16_t operand, bool taken) {
    if (!taken)
        return;
    uint16_t target = console->cpu.pc + (int8_t)load(console, operand);
    console->cycles += target / 256 == console->cpu.pc / 256 ? 1 : 2;
    jump(console, target);
}

/* The shifts, INC and DEC, and the unofficial opcodes that go on to combine the new value with A. */
static void read_modify_write(Console *console, Operation operation, bool on_a, uint16_t address) {
    Cpu *cpu = &console->cpu;
    if (address >= 0x2000 && address < 0x4000)
        console_fault(console, "read-modify-write of a PPU port");
    uint8_t value = on_a ? cpu->a : load(console, address);
    int carry = cpu->p & CARRY;
    switch (operation) {
    case ASL: value = shift_left(cpu, value, 0); break;
    case ROL: value = shift_left(cpu, value, carry); break;
    case LSR: value = shift_right(cpu, value, 0); break;
    case ROR: value = shift_right(cpu, value, carry); break;
    case DEC: value = result(cpu, value - 1); break;
    case INC: value = result(cpu, value + 1); break;
    case SLO: value = shift_left(cpu, value, 0), cpu->a = result(cpu, cpu->a | value); break;
    case RLA: value = shift_left(cpu, value, carry), cpu->a = result(cpu, cpu->a & value); break;
    case SRE: value = shift_right(cpu, value, 0), cpu->a = result(cpu, cpu->a ^ value); break;
    case RRA: value = shift_right(cpu, value, carry), add_with_carry(cpu, value); break;
    case DCP: subtract(cpu, cpu->a, --value); break;
    case ISC: add_with_carry(cpu, ~++value); break;
    default: UNREACHABLE();
    }
    if (on_a)
        cpu->a = value;
    else
        store(console, address, value);
}

static void test_bits(Cpu *cpu, uint8_t value) {
    cpu->p = (cpu->p & ~(NEGATIVE | OVERFLOW)) | (value & (NEGATIVE | OVERFLOW));
    set_flag(cpu, ZERO, !(cpu->a & value));
}

static void and_then_rotate(Cpu *cpu, uint8_t value) {
    value &= cpu->a;
    cpu->a = shift_right(cpu, value, cpu->p & CARRY);
    set_flag(cpu, CARRY, value >> 7);
    set_flag(cpu, OVERFLOW, value >> 7 != (value >> 6 & 1));
}

static void halt(Console *console) {
    console_fault(console, "an opcode that halts the CPU or is unstable");
    console->stopped = true;
}

/* The chip ORs A with a value of its own first, so only an operand of 0 gives a known result. */
static void load_both_immediate(Console *console, uint8_t value) {
    if (value)
        halt(console);
    console->cpu.a = console->cpu.x = result(&console->cpu, 0);
}

static void return_from_handler(Console *console) {
    pull_flags(console);
    console->cpu.pc = pull_address(console);
    console->nmi_depth -= console->nmi_depth > 0;
}

static inline void execute(Console *console, Operation operation, Addressing addressing, uint16_t at) {
    Cpu *cpu = &console->cpu;
    // clang-format off
    switch (operation) {
    case STA: store(console, at, cpu->a); break;
    case STX: store(console, at, cpu->x); break;
    case STY: store(console, at, cpu->y); break;
    case SAX: store(console, at, cpu->a & cpu->x); break;
    case ASL: case ROL: case LSR: case ROR: case DEC: case INC:
    case SLO: case RLA: case SRE: case RRA: case DCP: case ISC:
        read_modify_write(console, operation, addressing == ACC, at);
        break;
    case LDA: cpu->a = result(cpu, load(console, at)); break;
    case LDX: cpu->x = result(cpu, load(console, at)); break;
    case LDY: cpu->y = result(cpu, load(console, at)); break;
    case LAX: cpu->a = cpu->x = result(cpu, load(console, at)); break;
    case LXA: load_both_immediate(console, load(console, at)); break;
    case ORA: cpu->a = result(cpu, cpu->a | load(console, at)); break;
    case AND: cpu->a = result(cpu, cpu->a & load(console, at)); break;
    case EOR: cpu->a = result(cpu, cpu->a ^ load(console, at)); break;
    case ADC: add_with_carry(cpu, load(console, at)); break;
    case SBC: add_with_carry(cpu, ~load(console, at)); break;
    case CMP: subtract(cpu, cpu->a, load(console, at)); break;
    case CPX: subtract(cpu, cpu->x, load(console, at)); break;
    case CPY: subtract(cpu, cpu->y, load(console, at)); break;
    case BIT: test_bits(cpu, load(console, at)); break;
    case ANC: cpu->a = result(cpu, cpu->a & load(console, at)), set_flag(cpu, CARRY, cpu->a >> 7); break;
    case ALR: cpu->a = shift_right(cpu, cpu->a & load(console, at), 0); break;
    case ARR: and_then_rotate(cpu, load(console, at)); break;
    case AXS: cpu->x = subtract(cpu, cpu->a & cpu->x, load(console, at)); break;
    case INX: cpu->x = result(cpu, cpu->x + 1); break;
    case INY: cpu->y = result(cpu, cpu->y + 1); break;
    case DEX: cpu->x = result(cpu, cpu->x - 1); break;
    case DEY: cpu->y = result(cpu, cpu->y - 1); break;
    case TAX: cpu->x = result(cpu, cpu->a); break;
    case TAY: cpu->y = result(cpu, cpu->a); break;
    case TXA: cpu->a = result(cpu, cpu->x); break;
    case TYA: cpu->a = result(cpu, cpu->y); break;
    case TSX: cpu->x = result(cpu, cpu->s); break;
    case TXS: cpu->s = cpu->x; break;
    case PHA: push(console, cpu->a); break;
    case PHP: push(console, cpu->p | BREAK); break;
    case PLA: cpu->a = result(cpu, pull(console)); break;
    case PLP: pull_flags(console); break;
    case CLC: case SEC: set_flag(cpu, CARRY, operation == SEC); break;
    case CLI: case SEI: set_flag(cpu, NO_IRQ, operation == SEI); break;
    case CLD: case SED: set_flag(cpu, DECIMAL, operation == SED); break;
    case CLV: set_flag(cpu, OVERFLOW, false); break;
    case BPL: branch(console, at, !(cpu->p & NEGATIVE)); break;
    case BMI: branch(console, at, cpu->p & NEGATIVE); break;
    case BVC: branch(console, at, !(cpu->p & OVERFLOW)); break;
    case BVS: branch(console, at, cpu->p & OVERFLOW); break;
    case BCC: branch(console, at, !(cpu->p & CARRY)); break;
    case BCS: branch(console, at, cpu->p & CARRY); break;
    case BNE: branch(console, at, !(cpu->p & ZERO)); break;
    case BEQ: branch(console, at, cpu->p & ZERO); break;
    case JMP: jump(console, at); break;
    case JSR: push_address(console, cpu->pc - 1), cpu->pc = at; break;
    case RTS: cpu->pc = pull_address(console) + 1; break;
    case RTI: return_from_handler(console); break;
    case BRK: cpu->pc++, enter_handler(console, IRQ_VECTOR, BREAK); break;
    case NOP: load(console, at); break;
    case JAM: halt(console); break;
    }
    // clang-format on
}

void cpu_reset(Console *console) {
    console->cpu = (Cpu){.pc = load_pointer(console, RESET_VECTOR), .s = 0xFD, .p = NO_IRQ | ALWAYS};
    console->cycles += INTERRUPT_CYCLES;
}

static void take_nmi(Console *console) {
    console->nmi_pending = false;
    console->nmi_taken = true;
    console->nmi_depth++;
    enter_handler(console, NMI_VECTOR, 0);
    console->cycles += INTERRUPT_CYCLES;
}

void cpu_run(Console *console, int64_t limit) {
    while (console->cycles < limit && !console->frame_ended && !console->stopped) {
        if (console->nmi_pending)
            take_nmi(console);
        console->instruction_pc = console->cpu.pc;
        if (console->on_instruction) {
            console->on_instruction(console->context, console);
            if (console->nmi_pending || console->frame_ended || console->stopped)
                continue;
        }
        uint8_t opcode = next_byte(console);
        Operation operation = instructions[opcode].operation;
        Addressing addressing = instructions[opcode].addressing;
        console->cycles += instructions[opcode].cycles;
        execute(console, operation, addressing, operand_address(console, operation, addressing));
        if (console->cycles >= console->next_event_cycle)
            timing_catch_up(console);
    }
}
