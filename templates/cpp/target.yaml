# Header-only C++20 over TensorFlow's C API.
language: C++
signature: signature.jinja
call: call.jinja
import_line: >
  #include "{{ package | replace('.', '/') }}/{{ function.namespace | join('/') or 'top-level' }}.h"

files:
  - template: all.h.jinja
    path: "{{ package | replace('.', '/') }}/{{ package.split('.') | last }}.h"
  # The hyphens in top-level and saved-model keep them from colliding with a namespace's header.
  - template: namespace.h.jinja
    path: "{{ package | replace('.', '/') }}/{{ namespace.path | join('/') or 'top-level' }}.h"
    each: namespace
  - template: saved_model.h.jinja
    path: "{{ package | replace('.', '/') }}/saved-model.h"
  - template: proto.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/proto.h"
  - template: context.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/context.h"
  - template: tensor.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/tensor.h"
  - template: attrs.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/attrs.h"
  - template: call.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/call.h"
  - template: variable.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/variable.h"
  - template: operators.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/operators.h"
  - template: print.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/print.h"
  - template: signatures.h.jinja
    path: "{{ package | replace('.', '/') }}/detail/signatures.h"
  - template: CMakeLists.txt.jinja
    path: CMakeLists.txt
  - template: LEFT_OUT.md.jinja
    path: LEFT_OUT.md

names:
  namespaces: snake_case
  functions: snake_case
  parameters: as_written
  separator: "::"
  hidden_namespace: internal

# Designated initializers go by name, but must follow the order of the struct.
calls:
  required: by_position
  optional: by_name_in_order

reserved:
  words: [
    # Keywords, with those of C++26 and of GNU C++.
    alignas, alignof, and, and_eq, asm, auto, bitand, bitor, bool, break, case, catch, char,
    char8_t, char16_t, char32_t, class, co_await, co_return, co_yield, compl, concept, const,
    const_cast, consteval, constexpr, constinit, continue, contract_assert, decltype, default,
    delete, do, double, dynamic_cast, else, enum, explicit, export, extern, "false", float, for,
    friend, goto, if, inline, int, long, mutable, namespace, new, noexcept, not, not_eq, nullptr,
    operator, or, or_eq, private, protected, public, register, reinterpret_cast, requires, return,
    short, signed, sizeof, static, static_assert, static_cast, struct, switch, template, this,
    thread_local, throw, "true", try, typedef, typeid, typename, typeof, union, unsigned, using,
    virtual, void, volatile, wchar_t, while, xor, xor_eq,
    # Macros of the standard library, the C library and the compilers.
    alloca, assert, assert_perror, be16toh, be32toh, be64toh, errno, htobe16, htobe32, htobe64,
    htole16, htole32, htole64, i386, issubnormal, L_ctermid, L_cuserid, L_tmpnam, le16toh, le32toh,
    le64toh, linux, math_errhandling, offsetof, P_tmpdir, pthread_cleanup_pop,
    pthread_cleanup_pop_restore_np, pthread_cleanup_push, pthread_cleanup_push_defer_np,
    sched_priority, setjmp, sigsetjmp, stderr, stdin, stdout, strdupa, strndupa, unix, va_arg,
    va_copy, va_end, va_start,
    # Our types.
    DType, Function, Shape, Tensor, TensorValue,
  ]
  # Most macros are in capitals, such as NULL, EOF and M_PI. Attrs such as T and TI stay.
  pattern: "[A-Z][A-Z0-9_]{2,}|(M_|PRI|SCN|SYS_|TF_|TFE_).*"
  functions: [context, detail, load_library, std]
  # The package is a global namespace, so it cannot have the name of any global that the headers
  # declare. A test finds them with the compiler.
  package_pattern: |
    (?x)
    # These would hide the standard library, or share symbols with TensorFlow's own classes.
    (.*\.)?std(\..*)? | tensorflow |
    # Families of names in the C library.
    ( _[_A-Z]\w* | TSL_\w+ | _?pthread_\w+ | wcs[a-z]\w+ | strto(d|f|u?l|u?q)\w*
    | f(32|64)x?(add|sub|mul|div|fma|sqrt)\w+
    | \w+_unlocked | (u_?)?int(_fast|_least)?(8|16|32|64|max|ptr)_t | [dejlmns]rand48(_r)?
    | isw?(alnum|alpha|blank|cntrl|ctype|x?digit|graph|lower|upper|print|punct|space)(_l)?
    # Math functions, with the suffix for each type.
    | ( f(max|min)imum(_mag)?(_num)? |
        acos | acosh | asin | asinh | atan | atan2 | atanh | canonicalize | cbrt | ceil | copysign |
        cos | cosh | drem | erf | erfc | exp | exp10 | exp2 | expm1 | fabs | fdim | finite | floor |
        fma | fmax | fmaxmag | fmin | fminmag | fmod | frexp | fromfp | fromfpx | gamma | getpayload
        | hypot | ilogb | j0 | j1 | jn | ldexp | lgamma | llogb | llrint | llround | log | log10 |
        log1p | log2 | logb | lrint | lround | modf | nan | nearbyint | nextafter | nextdown |
        nexttoward | nextup | pow | remainder | remquo | rint | round | roundeven | scalb | scalbln
        | scalbn | setpayload | setpayloadsig | significand | sin | sincos | sinh | sqrt | tan |
        tanh | tgamma | totalorder | totalordermag | trunc | ufromfp | ufromfpx | y0 | y1 | yn
      ) (f|l|f(32|64|128)x?)? (_r)?
    ) (\..*)?
  packages: >
    TStringOwnerCApi _exit _tolower _toupper a64l abort abs access acct alarm aligned_alloc
    arc4random arc4random_buf arc4random_uniform asctime asctime_r asprintf at_quick_exit atexit
    atof atoi atol atoll basename bcmp bcopy blkcnt64_t blkcnt_t blksize_t brk bsearch btowc bzero
    caddr_t calloc canonicalize_file_name chdir chown chroot clearenv clearerr clock clock_adjtime
    clock_getcpuclockid clock_getres clock_gettime clock_nanosleep clock_settime clock_t clockid_t
    clone close close_range closefrom comparison_fn_t confstr cookie_close_function_t
    cookie_io_functions_t cookie_read_function_t cookie_seek_function_t cookie_write_function_t
    copy_file_range cpu_set_t crypt ctermid ctime ctime_r cuserid daddl daddr_t daemon daylight
    ddivl dev_t dfmal difftime div div_t dmull double_t dprintf drand48_data dsqrtl dsubl dup dup2
    dup3 duplocale dysize eaccess ecvt ecvt_r endusershell environ error_t euidaccess execl execle
    execlp execv execve execveat execvp execvpe exit explicit_bzero faccessat fadd faddl fchdir
    fchown fchownat fclose fcloseall fcvt fcvt_r fd_mask fd_set fdatasync fdiv fdivl fdopen feof
    ferror fexecve fflush ffma ffmal ffs ffsl ffsll fgetc fgetpos fgetpos64 fgets fgetwc fgetws
    fileno float_t flockfile fmemopen fmul fmull fopen fopen64 fopencookie fork fpathconf fpos64_t
    fpos_t fprintf fputc fputs fputwc fputws fread free freelocale freopen freopen64 fsblkcnt64_t
    fsblkcnt_t fscanf fseek fseeko fseeko64 fsetpos fsetpos64 fsfilcnt64_t fsfilcnt_t fsid_t fsqrt
    fsqrtl fsub fsubl fsync ftell ftello ftello64 ftruncate ftruncate64 ftrylockfile funlockfile
    fwide fwprintf fwrite fwscanf gcvt get_current_dir_name getc getchar getcpu getcwd getdate
    getdate_err getdate_r getdelim getdomainname getdtablesize getegid getentropy getenv geteuid
    getgid getgroups gethostid gethostname getline getloadavg getlogin getlogin_r getopt getpagesize
    getpass getpgid getpgrp getpid getppid getpt getresgid getresuid getsid getsubopt gettid getuid
    getusershell getw getwc getwchar getwd gid_t gmtime gmtime_r grantpt group_member id_t index
    initstate initstate_r ino64_t ino_t isascii isatty iscanonical iseqsig isinff isinfl isnanf
    isnanl issignaling iszero itimerspec key_t l64a labs lchown lcong48 lcong48_r lconv ldiv ldiv_t
    link linkat llabs lldiv lldiv_t locale_t localeconv localtime localtime_r lockf lockf64 loff_t
    lseek lseek64 main malloc max_align_t mblen mbrlen mbrtowc mbsinit mbsnrtowcs mbsrtowcs
    mbstate_t mbstowcs mbtowc memccpy memchr memcmp memcpy memfrob memmem memmove mempcpy memrchr
    memset mkdtemp mkostemp mkostemp64 mkostemps mkostemps64 mkstemp mkstemp64 mkstemps mkstemps64
    mktemp mktime mode_t nanosleep newlocale nice nlink_t nullptr_t obstack obstack_printf
    obstack_vprintf off64_t off_t on_exit open_memstream open_wmemstream optarg opterr optind optopt
    pathconf pause pclose perror pid_t pipe pipe2 popen posix_memalign posix_openpt pread pread64
    printf profil program_invocation_name program_invocation_short_name pselect ptrdiff_t ptsname
    ptsname_r putc putchar putenv puts putw putwc putwchar pwrite pwrite64 qecvt qecvt_r qfcvt
    qfcvt_r qgcvt qsort qsort_r quad_t quick_exit rand rand_r random random_data random_r rawmemchr
    read readlink readlinkat realloc reallocarray realpath register_t remove rename renameat
    renameat2 revoke rewind rindex rmdir rpmatch rsize_t sbrk scanf sched_get_priority_max
    sched_get_priority_min sched_getaffinity sched_getcpu sched_getparam sched_getscheduler
    sched_param sched_rr_get_interval sched_setaffinity sched_setparam sched_setscheduler
    sched_yield secure_getenv seed48 seed48_r select setbuf setbuffer setdomainname setegid setenv
    seteuid setgid sethostid sethostname setlinebuf setlocale setlogin setns setpgid setpgrp
    setregid setresgid setresuid setreuid setsid setstate setstate_r setuid setusershell setvbuf
    sigabbrev_np sigdescr_np sigevent signgam sigset_t size_t sleep snprintf socklen_t sprintf srand
    srandom srandom_r sscanf ssize_t stpcpy stpncpy strcasecmp strcasecmp_l strcasestr strcat strchr
    strchrnul strcmp strcoll strcoll_l strcpy strcspn strdup strerror strerror_l strerror_r
    strerrordesc_np strerrorname_np strfromd strfromf strfromf128 strfromf32 strfromf32x strfromf64
    strfromf64x strfroml strfry strftime strftime_l strlen strncasecmp strncasecmp_l strncat strncmp
    strncpy strndup strnlen strpbrk strptime strptime_l strrchr strsep strsignal strspn strstr
    strtok strtok_r strverscmp strxfrm strxfrm_l suseconds_t swab swprintf swscanf symlink symlinkat
    sync syncfs syscall sysconf system tcgetpgrp tcsetpgrp tempnam time time_t timegm timelocal
    timer_create timer_delete timer_getoverrun timer_gettime timer_settime timer_t timespec
    timespec_get timespec_getres timeval timex timezone tm tmpfile tmpfile64 tmpnam tmpnam_r toascii
    tolower tolower_l toupper toupper_l towctrans towctrans_l towlower towlower_l towupper
    towupper_l truncate truncate64 tstring_owner_ref_t tstring_owner_unref_t ttyname ttyname_r
    ttyslot tzname tzset u_char u_int u_long u_quad_t u_short ualarm uid_t uint ulong ungetc ungetwc
    unlink unlinkat unlockpt unsetenv unshare useconds_t uselocale ushort usleep va_list valloc
    vasprintf vdprintf vfork vfprintf vfscanf vfwprintf vfwscanf vhangup vprintf vscanf vsnprintf
    vsprintf vsscanf vswprintf vswscanf vwprintf vwscanf wcpcpy wcpncpy wcrtomb wctob wctomb wctrans
    wctrans_l wctrans_t wctype wctype_l wctype_t wcwidth wint_t wmemchr wmemcmp wmemcpy wmemmove
    wmempcpy wmemset wprintf write wscanf

types:
  input: Tensor
  output: Tensor
  bool: bool
  int: std::int64_t
  float: float
  string: std::string
  type: DType
  shape: Shape
  tensor: TensorValue
  func: Function
  list: std::vector<{}>

leave_out:
  - when: (op.inputs + op.outputs) | selectattr("is_ref") | list
    reason: it works on reference tensors, which exist only in a graph
  - when: op.deprecation and op.deprecation.removed
    reason: TensorFlow runs it only in old graphs
  - when: op.name in ("Placeholder", "PlaceholderV2")
    reason: it is only for feeding values to a graph
  - when: op.attrs | selectattr("type", "eq", "list(tensor)") | list
    reason: the eager C API cannot set an attr that is a list of tensors
