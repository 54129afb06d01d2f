"""Section names as people write them, in several languages."""

import re
import unicodedata

from handoff.text.strings import one_line

# Per topic: names in languages that use spaces, then Korean, Japanese and Chinese ones.
# "Next" comes before "done", because "not done" holds "done".
_NAMES = {
    "close": (r"tasks to close", r"닫을 ?작업"),
    "added": (r"tasks to add", r"추가할 ?작업"),
    "next": (
        r"next(?: (?:steps?|tasks?|actions?|session|up|time|moves?|work))?|up next|to[ -]?dos?(?: list)?"
        r"|what(?:'s| is| remains| comes| to do)?(?: still)? (?:next|left|remaining)(?: to do)?|what remains"
        r"|(?:remaining|open|pending|outstanding|unfinished|future) (?:work|tasks?|items?|steps?)|remaining|pending"
        r"|follow[ -]?ups?|action items?|resume checklist|not (?:yet )?done|still to do|left to do|the task"
        r"|nächste schritte|offene aufgaben|pr[oó]ximos pas(?:s)?os|prochaines étapes",
        r"다음|할 ?일|남은 ?(?:일|작업|과제)|미완료|후속 ?작업|향후 ?(?:계획|작업|과제)|해야 ?할"
        r"|次に|次の|次回|残り|残作業|残タスク|未完了|やること|今後の(?:予定|課題|作業)|ネクスト"
        r"|下一步|下步|待办|待辦|未完成|后续|後續|接下来|接下來",
    ),
    "dead_ends": (
        r"dead[ -]?ends?|(?:failed|abandoned|rejected) (?:attempts?|approach(?:es)?|ideas?)|tried(?: and failed)?"
        r"|(?:what )?(?:did not|didn't|does not|doesn't) work|what (?:failed|(?:i|we) tried)|sackgassen",
        r"막다른|실패|안 ?된 ?것|시행착오|삽질"
        r"|行き止まり|行き詰|失敗|うまくいかなかった|死胡同|失败|已关闭的路线|走不通",
    ),
    "decisions": (r"decisions?|decided|entscheidungen|decisiones|décisions", r"결정|決定|決めた|决定|决策|決策"),
    "learned": (
        r"learn(?:ed|t|ings?)|lessons?(?: learn(?:ed|t))?|what (?:i|we|was) learn(?:ed|t)|til|takeaways?|gotchas?",
        r"배운|알게 ?된|교훈|学び|学んだ|分かったこと|わかったこと|教訓|学到|學到|经验|教训|收获",
    ),
    "state": (
        r"state|status|where (?:things|we|it) (?:stands?|are|is|left off)|(?:aktueller )?stand|estado(?: actual)?",
        r"상태|현황|현재 ?상황|状態|現状|状況|状态|狀態|现状|現況|现况",
    ),
    "closed": (r"closed(?: tasks?)?", r"닫은 ?작업"),
    "done": (
        r"done|did|completed?(?: work| tasks?)?|finished|accomplish(?:ed|ments?)|progress|changes|summary|resolved"
        r"|what (?:i|we|was|got|has been) (?:did|done|built|changed|accomplished)|what changed|(?:this|last) session"
        r"|(?:in dieser session )?erledigt|hecho",
        r"한 ?일|완료|작업 ?(?:내용|요약|내역)|요약|やったこと|完了|作業内容|実施|完成|工作内容|做了",
    ),
    "notes": (r"notes?|references?|links|misc|blockers?|questions?|issues|risks", r"메모|참고|メモ|備考|备注|備註"),
    "title": (r"title", r"제목|タイトル|标题|標題"),
}
_QUALIFIERS = (
    r"(?:(?:the|key|main|current|immediate|recommended|suggested|exact|important|design|technical|repo"
    r"|repository|project|system|work|session|overall|my|our) )*"
)
# What may stand around a name in those three. With any other word, as in "상태 관리", it is a subject and no section.
_FILLERS = (
    r"(?:[ 의에서한된점것일길및와과のみ的已尚与與]|현재|오늘|이번|세션|주요|작업|사항|내용|목록|단계"
    r"|계획|시도|진행|프로젝트"
    r"|기술|설계|방법|접근|정리|골목|스텝|태스크|할|現在|システム|作業|事項|こと|内容|ステップ|タスク"
    r"|やる|今日|本日|今回|した"
    r"|重要な|技術的|予定|アクション|アプローチ|試み|まり|セッション|済|当前|當前|目前|推荐|任务|任務|清單|清单|工作|计划|計劃"
    r"|事项|关键|本次|快照|一句话|尝试|步骤|东西|建议|项目|什么|技术)"
)
_CONTINUATION = r"(?: (?:of|for|to|in|so|this|today|made|taken|and|as|at|that)\b.*| ?[:/&,].*| [-–—] .*)?"


def _is_made_of(names: str, text: str) -> bool:
    return bool(re.search(names, text)) and not re.sub(f"{names}|{_FILLERS}", "", text)


def says_only_its_topic(heading: str) -> bool:
    """Return whether a heading has no other words, as `Status: blocked` has, which must be kept."""
    asides = re.findall(r"[(（]([^()（）]*)", heading)
    return topic_of(heading, exact=True) is not None and all(topic_of(aside, exact=True) for aside in asides)


def topic_of(name: str, exact: bool = False) -> str | None:
    """Return the topic that a heading names. With `exact`, the heading may say nothing else."""
    name = unicodedata.normalize("NFKC", name[:200]).casefold().replace("’", "'")
    name = re.sub(r"\([^()]*\)|[*_`]", "", name)
    name = re.sub(r"^(?:[\W\d]|[一二三四五六七八九十]、)+|\W+$", "", one_line(name))
    for topic, (spaced, unspaced) in _NAMES.items():
        if re.fullmatch(_QUALIFIERS + f"(?:{spaced})" + ("" if exact else _CONTINUATION), name):
            return topic
        if not name.isascii() and _is_made_of(unspaced, name if exact else re.split(r"[:/]| [-–—] ", name)[0]):
            return topic
    return None
