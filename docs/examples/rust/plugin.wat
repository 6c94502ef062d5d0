;; A plugin that picks a way to sign in. In WIT:
;;
;;   world plugin {
;;     import example:plugin/machine;    // is-server: func() -> bool
;;     export sign-in: func() -> string;
;;   }
(component
  (import "example:plugin/machine" (instance $machine (export "is-server" (func (result bool)))))
  (core func $is-server (canon lower (func $machine "is-server")))
  (core module $plugin
    (import "machine" "is-server" (func $is-server (result i32)))
    (memory (export "memory") 1)
    ;; Two strings as (address, length), then their text.
    (data (i32.const 0) "\10\00\00\00\0b\00\00\00" "\1b\00\00\00\07\00\00\00" "device-code" "browser")
    (func (export "sign-in") (result i32)
      (select (i32.const 0) (i32.const 8) (call $is-server))))
  (core instance $plugin
    (instantiate $plugin (with "machine" (instance (export "is-server" (func $is-server))))))
  (func (export "sign-in") (result string)
    (canon lift (core func $plugin "sign-in") (memory (core memory $plugin "memory")))))
