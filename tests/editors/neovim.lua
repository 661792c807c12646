-- Drives the manual's set-up as a user would. tests/editors/in-neovim starts it.
local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 5), 'timed out waiting for ' .. what)
end

local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. ' is not ' .. vim.inspect(wanted))
end

local function wait_for_diagnostics(count)
  wait_for(count .. ' diagnostics', function() return #vim.diagnostic.get(0) == count end)
  return vim.diagnostic.get(0)
end

local function line(number)
  return vim.fn.getline(number)
end

local function go_to(number, word)
  vim.api.nvim_win_set_cursor(0, { number, line(number):find(word, 1, true) - 1 })
end

local function text_at(item)
  return line(item.lnum + 1):sub(item.col + 1, item.end_col)
end

local function ask(method, params)
  local _, reply = next(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 60000))
  return reply.result
end

local function run()
  local text = {
    '// RUN: mlir-opt %s --one-shot-bufferize="bufferize-function-boundaries" | FileCheck %s',
    'func.func @"é😀"(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {',
    '  %new = tensor.insert %x into %t[%i] : tensor<4xf32>',
    '  %old = tensor.extract %t[%i] {by = "😀€"} : tensor<4xf32> %sum = arith.addf %old, %x : f32',
    '  return %new, %sum : tensor<4xf32>, f32',
    '}',
  }
  local path = vim.fn.tempname() .. ' é.mlir'
  vim.fn.writefile(vim.tbl_map(function(each) return each .. '\r' end, text), path)
  vim.cmd('edit ' .. vim.fn.fnameescape(path))
  expect(text_at(wait_for_diagnostics(1)[1]), 'tensor.insert')

  local whole = { start = { line = 0, character = 0 }, ['end'] = { line = 6, character = 0 } }
  local hints = ask('inlayHint', { textDocument = { uri = vim.uri_from_bufnr(0) }, range = whole })
  expect(vim.tbl_map(function(hint) return hint.label end, hints), { 'alloc 16 B', 'copy 16 B' })

  go_to(5, '%new')
  local hover = ask('hover', vim.lsp.util.make_position_params(0, 'utf-16')).contents.value
  assert(hover:find('buffer: memref<4xf32>', 1, true) and hover:find('[conflict]', 1, true), hover)

  vim.cmd([[4s/%old, %x/%old, %y/ | 3s/into/onto/]])
  expect(vim.tbl_map(text_at, wait_for_diagnostics(2)), { 'onto', '%y' })
  go_to(4, '%t[')
  vim.lsp.buf.definition()
  wait_for('the jump', function() return vim.fn.line('.') == 2 end)
  expect(vim.fn.col('.'), (line(2):find('%t', 1, true)))

  vim.cmd([[4s/%y/%x/ | 3s/onto/into/]])
  wait_for_diagnostics(1)
  vim.cmd('BufdShow')
  wait_for('the module', function() return vim.fn.search('memref.copy', 'nw') > 0 end)
end

local passed, fault = xpcall(run, debug.traceback)
io.stdout:write('\n', passed and 'Neovim: every step passed' or fault, '\n')
vim.cmd(passed and 'qall!' or 'cquit')
