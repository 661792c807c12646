;;; bufd.el --- bufd-lsp for Eglot  -*- lexical-binding: t -*-
(require 'eglot)

;; LLVM's own mlir-mode, if you have it, adds colours.
(unless (fboundp 'mlir-mode)
  (define-derived-mode mlir-mode prog-mode "MLIR"))
(add-to-list 'auto-mode-alist '("\\.mlir\\'" . mlir-mode))
(add-to-list 'eglot-server-programs '(mlir-mode "bufd-lsp"))
(add-hook 'mlir-mode-hook #'eglot-ensure)

(defun bufd-show-module ()
  "Show this file's module as its pipeline leaves it."
  (interactive)
  (let ((text (jsonrpc-request
               (eglot-current-server) :workspace/executeCommand
               (list :command "bufd.showModule"
                     :arguments (vector (plist-get (eglot--TextDocumentIdentifier) :uri))))))
    (when text
      (with-output-to-temp-buffer "*bufd*" (princ text)))))
