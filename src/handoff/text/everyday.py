"""The words of any work on any code, which tell little of what a text is about."""

_WORDS = """add annotation argument branch broken bug build bump call case change changelog check class clean cleanup
    clear code command comment commit create default delete dependency describe description diff doc docstring
    documentation empty error example explain fail failure false feature field file fix folder format function handle
    helper implement import improve instead issue latest line lint list log look main make merge message method missing
    module move name new number old option output parameter pass path problem project pull push readme refactor release
    remove rename replace repo request return revert review run set short simple simplify small split string support tag
    test true try type typo unit unused update use value variable version warning work write wrong
    추가 수정 변경 追加 修正 添加 修改"""
EVERYDAY_WORDS = frozenset(_WORDS.split())
