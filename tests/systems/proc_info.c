/* Holds the numbers in darwin/descriptor.rs and macos/libproc.rs against Apple's headers.
 * `.ci/other-systems` puts them in numbers.h, and compiles this for macOS. */

#include <stddef.h>
#include <sys/proc_info.h>

#include "numbers.h"

#define IS(ours, theirs) _Static_assert(ours == theirs, #ours)
#define IN_FILE(field) offsetof(struct vnode_fdinfowithpath, pvip.field)
#define IN_SOCKET(field) offsetof(struct socket_fdinfo, psi.field)

IS(FILE_FLAVOR, PROC_PIDFDVNODEPATHINFO);
IS(FILE_BYTES, PROC_PIDFDVNODEPATHINFO_SIZE);
IS(FILE_DEVICE, IN_FILE(vip_vi.vi_stat.vst_rdev));
IS(FILE_PATH, IN_FILE(vip_path));

IS(SOCKET_FLAVOR, PROC_PIDFDSOCKETINFO);
IS(SOCKET_BYTES, PROC_PIDFDSOCKETINFO_SIZE);
IS(SOCKET_HANDLE, IN_SOCKET(soi_so));
IS(SOCKET_OPTIONS, IN_SOCKET(soi_options));
IS(SOCKET_KIND, IN_SOCKET(soi_kind));
IS(SOCKET_PEER, IN_SOCKET(soi_proto.pri_un.unsi_conn_so));
IS(SOCKET_PATH, IN_SOCKET(soi_proto.pri_un.unsi_addr.ua_sun.sun_path));
IS(SOCKET_PEERS_PATH, IN_SOCKET(soi_proto.pri_un.unsi_caddr.ua_sun.sun_path));
IS(TCP_REMOTE_PORT, IN_SOCKET(soi_proto.pri_tcp.tcpsi_ini.insi_fport));
IS(TCP_LOCAL_PORT, IN_SOCKET(soi_proto.pri_tcp.tcpsi_ini.insi_lport));
IS(TCP_REMOTE_ADDRESS, IN_SOCKET(soi_proto.pri_tcp.tcpsi_ini.insi_faddr));
IS(TCP_LOCAL_ADDRESS, IN_SOCKET(soi_proto.pri_tcp.tcpsi_ini.insi_laddr));

IS(KIND_TCP, SOCKINFO_TCP);
IS(KIND_UNIX, SOCKINFO_UN);
IS(OPTION_LISTENS, SO_ACCEPTCONN);
