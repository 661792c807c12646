-- bufd-lsp for Neovim 0.7 and later. Save it as ~/.config/nvim/plugin/bufd.lua.
vim.filetype.add({ extension = { mlir = 'mlir' } })

---@type integer?
local client_id

---@param err {message: string}?
---@param text string? Absent if the server has had Neovim open the module by itself.
local function show_module(err, text)
  if err then
    vim.notify(err.message, vim.log.levels.ERROR)
  elseif type(text) == 'string' then
    vim.cmd('vnew +setlocal\\ buftype=nofile\\ bufhidden=wipe\\ syntax=mlir')
    vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text, '\n'))
  end
end

---@param event {buf: integer}
local function attach(event)
  if not (client_id and vim.lsp.get_client_by_id(client_id)) then
    client_id = vim.lsp.start_client({
      name = 'bufd',
      cmd = { 'bufd-lsp' },
      root_dir = vim.fn.getcwd(),
      init_options = vim.g.bufd,
    })
  end
  vim.lsp.buf_attach_client(event.buf, client_id)
  if type(vim.lsp.inlay_hint) == 'table' then
    vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
  end
  vim.api.nvim_buf_create_user_command(event.buf, 'BufdShow', function()
    local command = { command = 'bufd.showModule', arguments = { vim.uri_from_bufnr(0) } }
    vim.lsp.buf_request(0, 'workspace/executeCommand', command, show_module)
  end, {})
end

vim.api.nvim_create_autocmd({ 'BufRead', 'BufNewFile' }, { pattern = '*.mlir', callback = attach })
